// The answers that follow every change.
import { Lengths, Rates } from "./charts";
import { edits, isCurrent, labelOf, told } from "./edits";
import type { Form } from "./messages";
import { Card, Told } from "./parts";
import { Asked } from "./questions";
import { latest, send } from "./server";

function Baseline() {
  const [baseline, answer] = [latest("state")?.baseline, latest("change")];
  const pinned = Object.entries(baseline ?? {}).map(([name, value]) => `${labelOf(name)}: ${told(name, value)}`);
  const about = baseline
    ? `Pinned: ${pinned.join("; ") || "the rules as you opened them"}. Both sides get the same dice, and your files as they are now.`
    : "Pin a baseline, and see what each change does to it on the same dice.";
  return (
    <Card id="change" title="What your change does" about={about}>
      <div class="row wraps">
        <button type="button" onClick={() => send({ do: "pin", baseline: edits.value })}>
          Pin these rules
        </button>
        {baseline ? (
          <button type="button" onClick={() => send({ do: "pin", baseline: null })}>
            Unpin
          </button>
        ) : (
          Object.keys(edits.value).length > 0 && (
            <button type="button" onClick={() => send({ do: "pin", baseline: {} })}>
              Compare with the rules as opened
            </button>
          )
        )}
      </div>
      {baseline && (answer ? <Told result={answer} /> : <p>Change a rule to see its effect here.</p>)}
    </Card>
  );
}

function Mechanics({ hasLearner }: { hasLearner: boolean }) {
  const answer = latest("impact");
  if (hasLearner) {
    const about = "The learned bot adapts to each variant, which takes minutes.";
    return <Asked question="impact" title="What each mechanic does" about={about} action="Measure the mechanics" />;
  }
  return (
    <Card id="mechanics" title="What each mechanic does">
      {answer ? <Told result={answer} /> : <p class="quiet">This comes after the answer above.</p>}
    </Card>
  );
}

export function Answers({ form }: { form: Form }) {
  const [answer, change] = [latest("answer"), latest("change")];
  const lineUp = (edits.value.strategy as string[] | undefined) ?? form.line_up;
  const isPinned = latest("state")?.baseline;
  const backdrop = isPinned ? change?.backdrop : null;
  return (
    <>
      <Card id="answer" title="Is it fair, and how long does it last?">
        {!answer && <p class="quiet">The first answer takes some seconds, while the game is compiled.</p>}
        {answer?.glance && (
          <div data-sharp={answer.is_whole && isCurrent(answer)}>
            <Told result={answer} isBrief>
              <div class="pictures">
                {answer.glance.rates.map((chart, at) => (
                  <Rates key={at} chart={chart} backdrop={backdrop} />
                ))}
                <Lengths title={answer.glance.length_title} curve={answer.glance.lengths} backdrop={backdrop} />
              </div>
            </Told>
          </div>
        )}
      </Card>
      <Baseline />
      {form.has_mechanics && <Mechanics hasLearner={lineUp.some((name) => /^learned|\.bot$/.test(name))} />}
    </>
  );
}
