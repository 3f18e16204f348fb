// Targets, and the rules that may change to meet them.
import { signal } from "@preact/signals";
import type { Form, Target } from "./messages";
import { Asked, whenAnotherGameOpens } from "./questions";
import { latest, send } from "./server";

// By name. They outlast a visit to another tab.
const varied = signal<Record<string, string | undefined>>({});
const typed = signal<Record<string, string | undefined>>({}); // The server keeps the targets as numbers.
whenAnotherGameOpens(() => {
  varied.value = {};
  typed.value = {};
});

type Knob = { name: string; label: string; values: string };

/** Dice are tuned by their bonus. */
function bonusKnob(name: string, label: string, bonuses: number[]): Knob {
  return { name: `${name}.bonus`, label, values: `${Math.min(...bonuses, 0)}..${Math.max(...bonuses) + 2}` };
}

function knobsOf(form: Form): Knob[] {
  const options = form.options.map(({ name, label, slider, bonus }) =>
    bonus === null
      ? { name, label, values: slider?.step === 1 ? `${slider.low}..${slider.high}` : "" }
      : bonusKnob(name, `${label}: bonus`, [bonus]),
  );
  const columns = form.grids.flatMap((grid) =>
    grid.columns.flatMap((column, at) => {
      const bonuses = grid.rows.flatMap((row) => row[at]?.control?.bonus ?? []);
      if (bonuses.length)
        return bonusKnob(`${grid.name}.*.${column}`, `${grid.label}: ${column} bonus of each`, bonuses);
      const numbers = grid.rows.map((row) => row[at]?.control?.printed).filter((value) => typeof value === "number");
      const values = `${Math.min(...numbers, 1)}..${Math.max(...numbers) + 2}`;
      return numbers.length
        ? { name: `${grid.name}.*.${column}`, label: `${grid.label}: ${column} of each`, values }
        : [];
    }),
  );
  return [...columns, ...options];
}

function Varied({ knob }: { knob: Knob }) {
  const values = varied.value[knob.name];
  const set = (value: string | undefined) => {
    varied.value = { ...varied.value, [knob.name]: value };
  };
  return (
    <div class="row">
      <label class="check">
        <input
          type="checkbox"
          checked={values !== undefined}
          onChange={(event) => set(event.currentTarget.checked ? knob.values : undefined)}
        />
        {knob.label}
      </label>
      {values !== undefined && (
        <input
          aria-label={`Values for: ${knob.label}`}
          placeholder="any"
          value={values}
          onInput={(event) => set(event.currentTarget.value)}
        />
      )}
    </div>
  );
}

type End = "min" | "max";
const rounded = (value: number) => Number(value.toPrecision(12));

function boundText(end: End, { metric, scale }: Target): string {
  const kept = latest("state")?.targets[end]?.[metric];
  return typed.value[`${end} ${metric}`] ?? (kept === undefined ? "" : String(rounded(kept * scale)));
}

function targetsOf(form: Form): Record<End, Record<string, number>> {
  const bounds = (end: End) =>
    Object.fromEntries(
      form.targets.flatMap((target) => {
        const text = boundText(end, target);
        return text ? [[target.metric, rounded(Number(text) / target.scale)]] : [];
      }),
    );
  return { min: bounds("min"), max: bounds("max") };
}

function Bound({ form, target, end }: { form: Form; target: Target; end: End }) {
  const hint = end === "min" ? "at least" : "at most";
  return (
    <input
      type="number"
      step="any"
      aria-label={`${target.label}, ${hint}`}
      placeholder={hint}
      value={boundText(end, target)}
      onInput={(event) => {
        typed.value = { ...typed.value, [`${end} ${target.metric}`]: event.currentTarget.value };
        send({ do: "aim", targets: targetsOf(form) });
      }}
    />
  );
}

export function Tune({ form }: { form: Form }) {
  const knobs = knobsOf(form);
  const vary = Object.fromEntries(knobs.map(({ name }) => [name, varied.value[name]]));
  const { min, max } = targetsOf(form);
  const isReady =
    Object.keys({ ...min, ...max }).length > 0 && Object.values(vary).some((value) => value !== undefined);
  const about = "Say what you want, and what may change. The search prefers few and small changes.";
  return (
    <Asked
      question="tune"
      title="What should I change?"
      about={about}
      action="Search"
      details={{ vary, min, max }}
      lacking={!isReady && "Give a target, and tick what may change."}
    >
      <div class="pair">
        <fieldset>
          <legend>I want</legend>
          {form.targets.map((target) => (
            <div class="row" key={target.metric}>
              <span>{target.label}</span>
              <Bound form={form} target={target} end="min" />
              <Bound form={form} target={target} end="max" />
            </div>
          ))}
        </fieldset>
        <fieldset>
          <legend>These may change</legend>
          {knobs.map((knob) => (
            <Varied key={knob.name} knob={knob} />
          ))}
        </fieldset>
      </div>
    </Asked>
  );
}
