// Targets, and the rules that may change to meet them.
import { signal } from "@preact/signals";
import { isCurrent } from "./edits";
import type { Form, Target, Word } from "./messages";
import { Asked, whenAnotherGameOpens } from "./questions";
import { latest, send } from "./server";
import { ValuesToTry } from "./values";

// By name. They outlast a visit to another tab.
const varied = signal<Record<string, string | undefined>>({});
const typed = signal<Record<string, string | undefined>>({}); // The server keeps the targets as numbers.
whenAnotherGameOpens(() => {
  varied.value = {};
  typed.value = {};
});

type Knob = { name: string; label: string; values: string; choices?: Word[] };

/** Dice are tuned by their bonus. */
function bonusKnob(name: string, label: string, bonuses: number[]): Knob {
  return { name: `${name}.bonus`, label, values: `${Math.min(...bonuses, 0)} to ${Math.max(...bonuses) + 2}` };
}

function knobsOf(form: Form): Knob[] {
  const options = form.options.map(({ name, label, slider, bonus, choices }) =>
    bonus === null
      ? { name, label, choices, values: slider?.step === 1 ? `${slider.low} to ${slider.high}` : "" }
      : bonusKnob(name, `${label}: bonus`, [bonus]),
  );
  const columns = form.grids.flatMap((grid) =>
    grid.columns.flatMap((column, at) => {
      const title = column.replaceAll("_", " ");
      if (grid.rows[0]?.[at]?.control?.choices.length) return [];
      const bonuses = grid.rows.flatMap((row) => row[at]?.control?.bonus ?? []);
      if (bonuses.length)
        return bonusKnob(`${grid.name}.*.${column}`, `${grid.label}: ${title} bonus of each`, bonuses);
      const numbers = grid.rows.map((row) => row[at]?.control?.printed).filter((value) => typeof value === "number");
      const values = `${Math.min(...numbers, 1)} to ${Math.max(...numbers) + 2}`;
      return numbers.length
        ? { name: `${grid.name}.*.${column}`, label: `${grid.label}: ${title} of each`, values }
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
        <ValuesToTry
          label={`Values for: ${knob.label}`}
          choices={knob.choices ?? []}
          example=""
          values={values}
          onType={set}
        />
      )}
    </div>
  );
}

type End = "min" | "max";
const rounded = (value: number) => Number(value.toPrecision(12));

/** As people type it: "5%", or "2,5". NaN for anything else. */
function numberIn(text: string): number {
  return /^\s*[-+]?(\d+(\.\d*|,\d\d?)?|\.\d+)\s*%?\s*$/.test(text)
    ? Number(text.replace("%", "").replace(",", "."))
    : Number.NaN;
}

function boundText(end: End, { metric, scale }: Target): string {
  const kept = latest("state")?.targets[end]?.[metric];
  return typed.value[`${end} ${metric}`] ?? (kept === undefined ? "" : String(rounded(kept * scale)));
}

function targetsOf(form: Form): Record<End, Record<string, number>> {
  const bounds = (end: End) =>
    Object.fromEntries(
      form.targets.flatMap((target) => {
        const bound = numberIn(boundText(end, target));
        return Number.isNaN(bound) ? [] : [[target.metric, rounded(bound / target.scale)]];
      }),
    );
  return { min: bounds("min"), max: bounds("max") };
}

function isUnreadable(text: string): boolean {
  return text.trim() !== "" && Number.isNaN(numberIn(text));
}

function Today({ metric }: { metric: string }) {
  const result = [latest("answer"), latest("finding:choices")].find((each) => each?.beside_targets[metric]);
  if (!result) return <span class="small today">not measured yet</span>;
  return (
    <span class="small today">
      {isCurrent(result) ? "now" : "before your last change"} {result.beside_targets[metric]}
    </span>
  );
}

function Bound({ form, target, end }: { form: Form; target: Target; end: End }) {
  const hint = end === "min" ? "at least" : "at most";
  return (
    <input
      inputMode="decimal"
      aria-invalid={isUnreadable(boundText(end, target))}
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
  const unreadable = Object.values(typed.value).find((text) => isUnreadable(text ?? ""));
  const about = "Say what you want, and what may change. The search prefers few and small changes.";
  return (
    <Asked
      question="tune"
      title="What should I change?"
      about={about}
      action="Search"
      details={{ vary, min, max }}
      lacking={unreadable ? `“${unreadable}” is no number.` : !isReady && "Give a target, and tick what may change."}
    >
      <div class="pair">
        <fieldset>
          <legend>I want</legend>
          {form.targets.map((target) => (
            <div class="row" key={target.metric}>
              <span>
                {target.label} <Today metric={target.metric} />
              </span>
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
