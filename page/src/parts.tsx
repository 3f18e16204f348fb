// Pieces that several tabs use.
import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { isCurrent } from "./edits";
import type { Job, Screen } from "./messages";
import { latest, send } from "./server";

const TASKS: Record<string, string> = {
  tune: "the search in Tune",
  sweep: "the sweep",
  choices: "the ranking of cards and moves",
  matchups: "the match-ups",
  learn: "the bot's lesson",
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
  if (!problem) return null;
  return (
    <p class="problem" role="alert">
      {problem.message}
    </p>
  );
}

export function Warnings({ of }: { of: string[] }) {
  return of.map((warning) => (
    <p class="warning" key={warning}>
      <b>Warning:</b> {warning}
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

export function Figures({ screen }: { screen: Screen }) {
  const [header, ...rows] = screen.table;
  const kind = (at: number) => (screen.are_numbers[at] ? "number" : "");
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
          <Figures screen={screen} />
        </details>
      ) : (
        <Figures screen={screen} />
      )}
      <p class="small">{screen.small_print}</p>
      <details>
        <summary>The command for these figures</summary>
        <Command text={result.command} />
      </details>
    </Dated>
  );
}
