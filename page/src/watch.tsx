// Steps through one game of the run.
import { useSignal } from "@preact/signals";
import { AboutTable, Board, Story } from "./board";
import type { Topics } from "./messages";
import { Card, Dated, Working } from "./parts";
import { latest, send } from "./server";

const KINDS = { typical: "A typical game", longest: "The longest", shortest: "The shortest" };

function Steps({ table }: { table: Topics["watch"] }) {
  const { scenes, ending } = table.told;
  const [step, last] = [useSignal(Math.min(1, scenes.length - 1)), scenes.length - 1];
  const go = (to: number) => {
    step.value = Math.max(0, Math.min(to, last));
  };
  const shown = scenes.slice(0, step.value + 1);
  return (
    <Dated of={table}>
      <p class="finding">{ending}</p>
      <div class="row">
        <button type="button" onClick={() => go(step.value - 1)}>
          Back
        </button>
        <input
          type="range"
          aria-label="Turn"
          max={last}
          value={step.value}
          onInput={(event) => go(event.currentTarget.valueAsNumber)}
        />
        <button type="button" class="main" onClick={() => go(step.value + 1)}>
          Next turn
        </button>
      </div>
      <Story scenes={shown} />
      <Board scenes={shown} since={step.value} />
      <AboutTable table={table} />
    </Dated>
  );
}

export function Watch() {
  const table = latest("watch");
  const about = "Step through one of the games behind the figures, with nothing hidden. Is this your game?";
  return (
    <Card id="watching" title="Watch a game" about={about}>
      <div class="row wraps">
        {Object.entries(KINDS).map(([number, label]) => (
          <button
            type="button"
            key={number}
            onClick={() => send({ do: "start", job: "table", details: { what: "watch", number } })}
          >
            {label}
          </button>
        ))}
      </div>
      <Working job="table" about="watch" />
      {table && <Steps key={`${table.number} ${table.revision}`} table={table} />}
    </Card>
  );
}
