// The inputs for one option or cell.
import { useSignal } from "@preact/signals";
import { useId, useRef } from "preact/hooks";
import { change, valueIn } from "./edits";
import type { Control, Value, Word } from "./messages";

const LONGEST_IN_A_MENU = 28; // Letters. A browser's own menu cuts off longer ones on a phone.
type SelectProps = { id?: string; label: string; words: Word[]; value: Value; onPick: (value: Value) => void };

export function wordsOf<T extends Value>(labels: [T, string][]): Word[] {
  return labels.map(([value, label]) => ({ value, label, doc: "" }));
}

function WrappingMenu({ id, label, words, value, onPick }: SelectProps) {
  const [name, box] = [useId(), useRef<HTMLDetailsElement>(null)];
  const close = () => {
    box.current?.removeAttribute("open");
    box.current?.querySelector("summary")?.focus();
  };
  return (
    <details class="menu" id={id} ref={box}>
      <summary>{words.find((word) => word.value === value)?.label}</summary>
      <div role="radiogroup" aria-label={label} onKeyDown={({ key }) => ["Enter", "Escape"].includes(key) && close()}>
        {words.map((word) => (
          <label class="check" key={word.label} onPointerUp={() => setTimeout(close)}>
            <input type="radio" name={name} checked={word.value === value} onChange={() => onPick(word.value)} />
            {word.label}
          </label>
        ))}
      </div>
    </details>
  );
}

export function Select(props: SelectProps) {
  const { id, label, words, value, onPick } = props;
  if (words.some((word) => word.label.length > LONGEST_IN_A_MENU)) return <WrappingMenu {...props} />;
  return (
    <select
      id={id}
      aria-label={label}
      value={words.findIndex((word) => word.value === value)}
      onChange={(event) => onPick(words[Number(event.currentTarget.value)]?.value ?? null)}
    >
      {words.map((word, at) => (
        <option key={word.label} value={at}>
          {word.label}
        </option>
      ))}
    </select>
  );
}

/** What is typed stays as it is until the field is left, so that "0." or "-" can become a number. */
function NumberField({ control }: { control: Control }) {
  const typed = useSignal<string | null>(null);
  const value = valueIn(control);
  const isInStep = typed.value !== null && (typed.value === "" || Number(typed.value) === value);
  return (
    <input
      type="number"
      id={`set-${control.name}`}
      aria-label={control.label}
      min={control.slider?.least}
      max={control.slider?.most}
      step={control.slider?.step === 1 ? 1 : "any"}
      value={isInStep ? (typed.value ?? "") : String(value ?? "")}
      onInput={({ currentTarget: field }) => {
        typed.value = field.value;
        if (field.value !== "") change({ [control.name]: field.valueAsNumber });
      }}
      onBlur={() => {
        typed.value = null;
      }}
    />
  );
}

/** Dice or a word. It counts on Enter or when the field is left, since "2d" is no dice yet. */
function TextField({ control }: { control: Control }) {
  const typed = useSignal<string | null>(null);
  const [list, text] = [useId(), typed.value ?? String(valueIn(control) ?? "")];
  return (
    <>
      <input
        type="text"
        class="notation"
        size={Math.max(text.length, 8)}
        list={control.suggestions.length ? list : undefined}
        id={`set-${control.name}`}
        aria-label={control.label}
        spellcheck={false}
        value={text}
        onInput={({ currentTarget: field }) => {
          typed.value = field.value;
        }}
        onChange={({ currentTarget: field }) => {
          const text = field.value.trim();
          const known = [control.printed, control.base].find((value) => String(value ?? "") === text);
          typed.value = null;
          if (known !== undefined || text || control.suggestions.includes(text))
            change({ [control.name]: known === undefined ? text : known });
        }}
      />
      {control.suggestions.length > 0 && (
        <datalist id={list}>
          {control.suggestions.map((word) => (
            <option key={word} value={word} />
          ))}
        </datalist>
      )}
    </>
  );
}

export function Range({ control, id, told }: { control: Control; id?: string; told?: string }) {
  const [slider, value] = [control.slider, Number(valueIn(control))];
  return (
    slider && (
      <input
        type="range"
        id={id ?? `slide-${control.name}`}
        aria-label={control.label}
        aria-valuetext={told}
        min={Math.min(slider.low, value)}
        max={Math.max(slider.high, value)}
        step={slider.step}
        value={value}
        onInput={(event) => change({ [control.name]: event.currentTarget.valueAsNumber })}
      />
    )
  );
}

export function Input({ control }: { control: Control }) {
  if (control.is_text) return <TextField control={control} />;
  if (!control.choices.length) return <NumberField control={control} />;
  const { name, label, choices } = control;
  return (
    <Select
      id={`set-${name}`}
      label={label}
      words={choices}
      value={valueIn(control)}
      onPick={(value) => change({ [name]: value })}
    />
  );
}
