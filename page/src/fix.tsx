// The change that Tune has found: to apply, and then to take along.
import { change, controls, isCurrent, labelOf, told, valueIn } from "./edits";
import type { Fix as Found } from "./messages";
import { SheetFile, StudyFile } from "./take";

const MOST_NAMED = 6;

export function Fix({ fix, finding }: { fix: Found; finding: { revision: number } }) {
  const edits = Object.entries(fix.edits);
  const isApplied = edits.every(([name, value]) => {
    const control = controls.value.get(name);
    return control && valueIn(control) === value;
  });
  if (!isApplied) {
    return (
      <button
        type="button"
        class={fix.meets_targets ? "main" : ""}
        disabled={!isCurrent(finding)}
        onClick={() => change(fix.edits)}
      >
        {fix.meets_targets ? "Apply this fix" : "Apply the nearest, though it misses"}
      </button>
    );
  }
  const named = edits.slice(0, MOST_NAMED).map(([name, value]) => `${labelOf(name)}: ${told(name, value)}`);
  const hasCells = edits.some(([name]) => name.includes(".") && !name.startsWith("players."));
  return (
    <div class="applied" role="status">
      <p>
        <b>✓ Applied.</b> {named.join("; ")}
        {edits.length > MOST_NAMED && `; and ${edits.length - MOST_NAMED} more`}. Your files are as they were, so take
        the change along:
      </p>
      {hasCells && <SheetFile />}
      <StudyFile />
    </div>
  );
}
