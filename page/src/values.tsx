// The values to try for a rule: its words to tick, or else a field that takes "5 to 8" and "10%".
import type { Word } from "./messages";

type Props = { label: string; choices: Word[]; example: string; values: string; onType: (values: string) => void };

/** No values stand for all of its words, or for some numbers around the present one. */
export function ValuesToTry({ label, choices, example, values, onType }: Props) {
  if (!choices.length) {
    return (
      <input
        aria-label={label}
        placeholder={example && `such as ${example}`}
        value={values}
        onInput={(event) => onType(event.currentTarget.value)}
      />
    );
  }
  const all = choices.map((word) => String(word.value));
  const ticked = values ? values.split(",") : all;
  return (
    <fieldset class="bare words" aria-label={label}>
      {choices.map((word) => {
        const own = String(word.value);
        return (
          <label class="check" key={own}>
            <input
              type="checkbox"
              checked={ticked.includes(own)}
              disabled={ticked.length === 1 && ticked.includes(own)}
              onChange={() => onType(all.filter((each) => ticked.includes(each) !== (each === own)).join())}
            />
            {word.label}
          </label>
        );
      })}
    </fieldset>
  );
}
