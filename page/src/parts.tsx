// Pieces that several tabs use.
import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { inPageWords, isCurrent } from "./edits";
import type { Job, Problem, Screen } from "./messages";
import { latest, send } from "./server";

const TASKS: Record<string, string> = {
  tune: "the search in Tune",
  sweep: "the sweep",
  choices: "the ranking of cards and moves",
  matchups: "the match-ups",
  learn: "the bot's lesson",
  explain: "the rules of thumb",
  feel: "the figures on tension",
  playtests: "the check of the log",
  setups: "the set-ups",
  report: "the report",
};

type CardProps = { id: string; title: string; about?: string; children: ComponentChildren };

export function Card({ id, title, about, children }: CardProps) {
  return (
    <section class="card" id={id} aria-labelledby={`${id}-title`}>
      <h2 id={`${id}-title`}>{title}</h2>
      {about && <p class="quiet">{about}</p>}
      {children}
    </section>
  );
}

/** A question's progress with its stop button, that it waits for another, or what went wrong. */
export function Working({ job, about }: { job: Job; about: string }) {
  const [status, problem] = [latest(`status:${job}`), latest(`problem:${about}`)];
  if (latest("waiting")?.includes(about)) {
    return (
      <div class="working">
        <span>Waiting for {TASKS[status?.about ?? ""] ?? "the one before"} to finish…</span>
        <button type="button" onClick={() => send({ do: "withdraw", about })}>
          Cancel
        </button>
      </div>
    );
  }
  if (status?.about === about) {
    return (
      <div class="working">
        <progress value={status.share ?? undefined} aria-label="Progress" />
        <span>
          {status.doing || "Starting"}…{status.seconds > 1 && ` ${status.seconds} s`}
        </span>
        <button type="button" onClick={() => send({ do: "stop", job })}>
          Stop
        </button>
      </div>
    );
  }
  return (
    problem && (
      <div role="alert">
        <Trouble problem={problem} />
      </div>
    )
  );
}

export function Trouble({ problem }: { problem: Problem }) {
  return (
    <div class="problem">
      {inPageWords(problem.message)}
      {problem.for_the_terminal.length > 0 && (
        <details>
          <summary>For the command line</summary>
          {problem.for_the_terminal.join(" ")}
        </details>
      )}
    </div>
  );
}

/** What the main answer's small print says stands once, at the foot of the page. */
export function Notes({ of }: { of: string[] }) {
  const common = latest("answer")?.screen.notes ?? [];
  const own = of.filter((note) => note && !common.includes(note));
  return own.length > 0 ? <p class="small">{own.join(" ")}</p> : null;
}

export function Warnings({ of }: { of: string[] }) {
  return of.map((warning) => (
    <p class="warning" key={warning}>
      <b>Warning:</b> {inPageWords(warning)}
    </p>
  ));
}

/** Marks a result that is not for the rules now shown. */
export function Dated({ of, children }: { of: { revision: number }; children: ComponentChildren }) {
  const isOld = !isCurrent(of);
  return (
    <div class={isOld ? "dated old" : "dated"}>
      {isOld && <span class="badge">Old: from before your last change</span>}
      {children}
    </div>
  );
}

export function Figures({ table, areNumbers }: { table: string[][]; areNumbers: boolean[] }) {
  const [header, ...rows] = table;
  const kind = (at: number) => (areNumbers[at] ? "number" : "");
  if (!header) return null;
  return (
    <div class="scrolls">
      <table class="figures">
        <thead>
          <tr>
            {header.map((cell, at) =>
              cell ? (
                <th key={at} scope="col" class={kind(at)}>
                  {cell}
                </th>
              ) : (
                <td key={at} />
              ),
            )}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, line) => (
            <tr key={line}>
              {row.map((cell, at) => (
                <td key={at} class={kind(at)}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Command({ text }: { text: string }) {
  const copied = useSignal("");
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    copied.value = text;
  };
  return (
    <div class="command">
      <code>{text}</code>
      <button type="button" onClick={copy}>
        {copied.value === text ? "Copied" : "Copy"}
      </button>
    </div>
  );
}

export function CommandFor({ text, remarks = [] }: { text: string; remarks?: string[] }) {
  return (
    <details class="for-the-terminal">
      <summary>The command for these figures</summary>
      <Command text={text} />
      {remarks.length > 0 && <p class="small">{remarks.join(" ")}</p>}
    </details>
  );
}

/** A result in words, with `children` between its finding and its table. */
export function Told({
  result,
  isBrief,
  children,
}: {
  result: { revision: number; screen: Screen; command: string };
  isBrief?: boolean;
  children?: ComponentChildren;
}) {
  const { screen } = result;
  const figures = <Figures table={screen.table} areNumbers={screen.are_numbers} />;
  return (
    <Dated of={result}>
      {screen.finding.map((text) => (
        <p class="finding" key={text}>
          {text}
        </p>
      ))}
      <p class="quiet subject">{screen.subject}</p>
      <Warnings of={screen.warnings} />
      {screen.lines.length > 0 && <p class="lines">{screen.lines.join("\n")}</p>}
      {children}
      {isBrief ? (
        <details>
          <summary>The figures as a table</summary>
          {figures}
        </details>
      ) : (
        figures
      )}
      <Notes of={screen.notes} />
      <CommandFor text={result.command} remarks={screen.for_the_terminal} />
    </Dated>
  );
}
