// Who plays, and under which rules.
import { useSignal } from "@preact/signals";
import { change, controls, edits, followed, labelOf, reset, told, valueIn } from "./edits";
import { Input, Range, Select, wordsOf } from "./inputs";
import type { Control, Form, Switch, Value } from "./messages";
import { sweep } from "./questions";

const GAMES = wordsOf(
  [null, 10_000, 100_000, 1_000_000, 10_000_000].map((games) => [
    games,
    games?.toLocaleString("en") ?? "the usual number",
  ]),
);

function Mechanic({ label, off }: Switch) {
  const names = Object.keys(off);
  const isOn = names.some((name) => {
    const control = controls.value.get(name);
    return !control || valueIn(control) !== off[name];
  });
  return (
    <label class={isOn ? "rule check" : "rule check changed"}>
      <input
        type="checkbox"
        role="switch"
        aria-checked={isOn}
        checked={isOn}
        onChange={() => (isOn ? change(off) : reset(names))}
      />
      {label}
    </label>
  );
}

function Rule({ control }: { control: Control }) {
  const { name, label } = control;
  const isChanged = valueIn(control) !== control.printed;
  const percent = name === "mistakes" ? told(name, valueIn(control)) : undefined;
  return (
    <div class={isChanged ? "rule changed" : "rule"} data-name={name}>
      <label for={`set-${name}`}>
        {label}
        {percent && <span class="quiet">: choices made at random</span>}
        {control.is_reading && <span class="quiet"> (a reading of an unclear rule)</span>}
      </label>
      <div class="row">
        <Range control={control} id={percent && `set-${name}`} told={percent} />
        {percent ? <span class="percent">{percent}</span> : <Input control={control} />}
        <button
          type="button"
          class="link"
          aria-label={`Sweep: ${label}`}
          title="Try a range of values"
          onClick={() => sweep(name)}
        >
          Sweep
        </button>
      </div>
      {isChanged && (
        <button type="button" class="link" onClick={() => reset([name])}>
          Changed. Back to {told(name, control.printed)}
        </button>
      )}
    </div>
  );
}

function Bots({ form }: { form: Form }) {
  const lineUp = (edits.value.strategy as string[] | undefined) ?? form.line_up;
  const wantsSeats = useSignal(false);
  const isBySeat = wantsSeats.value || lineUp.length > 1;
  const players = Math.min(Number(valueIn(form.players)), form.players.slider?.most ?? 0);
  const seats = Array.from({ length: isBySeat ? players : 1 }, (_, at) => lineUp[at] ?? lineUp.at(-1) ?? "");
  const seat = (all: string[]) => {
    const strategy = new Set(all).size === 1 ? all.slice(0, 1) : all;
    change({ strategy: strategy.join() === form.line_up.join() ? undefined : strategy });
  };
  return (
    <div class={edits.value.strategy ? "rule changed" : "rule"}>
      {seats.map((name, at) => (
        <div key={at}>
          <label for={`bot-${at + 1}`}>{isBySeat ? `Seat ${at + 1} plays` : "Everybody plays"}</label>
          <Select
            id={`bot-${at + 1}`}
            label={isBySeat ? `Seat ${at + 1} plays` : "Everybody plays"}
            words={form.strategies}
            value={name}
            onPick={(strategy: Value) => seat(seats.with(at, String(strategy)))}
          />
          {seats.indexOf(name) === at && (
            <p class="small">{form.strategies.find((word) => word.value === name)?.doc}</p>
          )}
        </div>
      ))}
      {players > 1 && (
        <label class="check">
          <input
            type="checkbox"
            checked={isBySeat}
            onChange={(event) => {
              wantsSeats.value = event.currentTarget.checked;
              if (!wantsSeats.value) seat(seats.slice(0, 1));
            }}
          />
          A bot for each seat
        </label>
      )}
    </div>
  );
}

/** Also lists an edit whose option has left the game, so that it can be undone. A formula's change is no edit. */
export function Changes() {
  const known = [...controls.value.values()];
  const names = [
    ...known
      .filter((control) => valueIn(control) !== control.printed && followed(control.name) === undefined)
      .map((control) => control.name),
    ...Object.keys(edits.value).filter((name) => !controls.value.has(name)),
  ];
  if (!names.length) return <p class="changes quiet">These are the printed rules.</p>;
  return (
    <ul class="changes" aria-label="Changes">
      {names.map((name) => {
        const control = controls.value.get(name);
        const now = told(name, control ? valueIn(control) : (edits.value[name] ?? null));
        return (
          <li key={name}>
            {labelOf(name)}: {control && `${told(name, control.printed)} → `}
            <b>{now}</b>
            <button type="button" aria-label={`Undo: ${labelOf(name)}`} onClick={() => reset([name])}>
              ×
            </button>
          </li>
        );
      })}
      <li class="all">
        <button type="button" class="link" onClick={() => reset(names)}>
          Back to the printed rules
        </button>
      </li>
    </ul>
  );
}

export function Rules({ form }: { form: Form }) {
  const hasChoices = form.strategies.length > 0;
  return (
    <aside id="rules" aria-label="Rules">
      {form.switches.length > 0 && <h2>Play with</h2>}
      {form.switches.map((each) => (
        <Mechanic key={each.label} {...each} />
      ))}
      <h2>Who plays</h2>
      {form.players.slider?.least !== form.players.slider?.most && <Rule control={form.players} />}
      {hasChoices ? <Bots form={form} /> : <p class="quiet">This game has no choices, so it needs no bots.</p>}
      {hasChoices && <Rule control={form.mistakes} />}
      {form.options.length > 0 && <h2>Rules</h2>}
      {form.options.map((control) => (
        <Rule key={control.name} control={control} />
      ))}
      <h2>Precision</h2>
      <div class="rule">
        <label for="set-games">Games to play for each answer</label>
        <Select
          id="set-games"
          label="Games to play for each answer"
          words={GAMES}
          value={(edits.value.games as Value) ?? null}
          onPick={(games) => change({ games: games ?? undefined })}
        />
      </div>
    </aside>
  );
}
