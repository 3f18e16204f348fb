// Targets, and the rules that may change to meet them.
import { signal } from "@preact/signals";
import type { Form } from "./messages";
import { Asked, whenAnotherGameOpens } from "./questions";

// By name. They outlast a visit to another tab.
const varied = signal<Record<string, string | undefined>>({});
const bounds = signal<Record<string, string | undefined>>({});
whenAnotherGameOpens(() => {
  varied.value = {};
  bounds.value = {};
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

function Bound({ name, label, hint }: { name: string; label: string; hint: string }) {
  return (
    <input
      type="number"
      step="any"
      aria-label={`${label}, ${hint}`}
      placeholder={hint}
      value={bounds.value[name] ?? ""}
      onInput={(event) => {
        bounds.value = { ...bounds.value, [name]: event.currentTarget.value };
      }}
    />
  );
}

export function Tune({ form }: { form: Form }) {
  const knobs = knobsOf(form);
  const ends = (end: string) =>
    Object.fromEntries(
      form.targets.flatMap(({ metric, scale }) => {
        const typed = bounds.value[`${end} ${metric}`];
        return typed ? [[metric, Number((Number(typed) / scale).toPrecision(12))]] : [];
      }),
    );
  const vary = Object.fromEntries(knobs.map(({ name }) => [name, varied.value[name]]));
  const [min, max] = [ends("min"), ends("max")];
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
          {form.targets.map(({ metric, label }) => (
            <div class="row" key={metric}>
              <span>{label}</span>
              <Bound name={`min ${metric}`} label={label} hint="at least" />
              <Bound name={`max ${metric}`} label={label} hint="at most" />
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
