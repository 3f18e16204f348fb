// Steps through one game of the run, and tells why it went as it did.
import { useSignal } from "@preact/signals";
import { AboutTable, Board, Story } from "./board";
import { Chances } from "./charts";
import type { Topics, Why } from "./messages";
import { Card, Dated, Figures, Working } from "./parts";
import { latest, send } from "./server";

const KINDS = { typical: "A typical game", longest: "The longest", shortest: "The shortest" };
type ReasonsProps = { why: Why; names: string[]; turn: number; goTo: (turn: number) => void };

function Reasons({ why, names, turn, goTo }: ReasonsProps) {
  return (
    <div class="why">
      {why.finding && <p class="events">{why.finding}</p>}
      {why.chances.length > 0 && (
        <div class="pictures">
          <Chances why={why} names={names} turn={turn} />
          <div>
            <h3>Turning points</h3>
            {why.turning_points.map((point) => (
              <p key={point.turn}>
                <button type="button" class="link" onClick={() => goTo(point.turn)}>
                  Turn {point.turn}: {point.text}.
                </button>
              </p>
            ))}
            {!why.turning_points.length && <p>No single turn swung it much.</p>}
          </div>
        </div>
      )}
      {why.events.length > 0 && (
        <details>
          <summary>All its events beside the usual</summary>
          <Figures table={why.events} areNumbers={[false, true, true]} />
        </details>
      )}
    </div>
  );
}

function Steps({ table }: { table: Topics["watch"] }) {
  const { told, why } = table;
  const { scenes, ending } = told;
  const [step, last] = [useSignal(Math.min(1, scenes.length - 1)), scenes.length - 1];
  const go = (to: number) => {
    step.value = Math.max(0, Math.min(to, last));
  };
  const shown = scenes.slice(0, step.value + 1);
  const names = (why?.chances[0] ?? []).map((_, at) => {
    const role = told.roles[`Seat ${at + 1}`];
    return role ? `${role}, seat ${at + 1}` : `seat ${at + 1}`;
  });
  const remarks = Object.fromEntries(
    (why?.turning_points ?? []).map(({ turn, text }) => [turn, `Turning point: ${text}.`]),
  );
  const goTo = (turn: number) => go(scenes.findIndex((scene) => scene.turn === turn));
  return (
    <Dated of={table}>
      <p class="finding">{ending}</p>
      {why && <Reasons why={why} names={names} turn={shown.at(-1)?.turn ?? 0} goTo={goTo} />}
      <div class="row wraps">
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
      <Story scenes={shown} remarks={remarks} />
      <Board told={told} scenes={shown} since={step.value} />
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
