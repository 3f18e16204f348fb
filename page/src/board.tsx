// A game in play: its state, and its story.
import { useEffect, useRef } from "preact/hooks";
import type { GameView, SceneTold } from "./messages";
import { Command, Warnings } from "./parts";

/** The state after the last scene. What differs from before scene `since` shows its earlier value. */
export function Board({ scenes, since, seat }: { scenes: SceneTold[]; since: number; seat?: number | null }) {
  const groups = new Map<string, Map<string, { now: string; before?: string }>>();
  scenes.forEach((scene, at) => {
    for (const [group, name, now] of scene.changes) {
      const spots = groups.get(group) ?? new Map();
      groups.set(group, spots);
      if (now === null) spots.delete(name);
      else spots.set(name, { now, before: at < Math.max(since, 1) ? now : spots.get(name)?.before });
    }
  });
  return (
    <div class="board">
      {[...groups].map(([group, spots]) => (
        <section key={group} aria-label={group || "The table"} class={group ? "" : "wide"}>
          <h3>
            {group || "The table"}
            {group === `Seat ${seat}` && " (you)"}
          </h3>
          <dl>
            {[...spots].map(([name, { now, before }]) => (
              <div key={name} class={now === before ? "" : "changed"}>
                <dt>{name}</dt>
                <dd>
                  {now}
                  {now !== before && before && before.length < 12 && <span class="small"> (was {before})</span>}
                </dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
    </div>
  );
}

export function Story({ scenes }: { scenes: SceneTold[] }) {
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => list.current?.scrollTo(0, list.current.scrollHeight), [scenes]);
  return (
    <ol class="story" ref={list} aria-label="The story so far">
      {scenes
        .filter((scene, at) => scene.text || at > 0)
        .map((scene, at) => (
          <li key={at} class={scene.is_mine ? "mine" : ""}>
            <b>{scene.heading}.</b> {scene.text}
          </li>
        ))}
    </ol>
  );
}

export function AboutTable({ table }: { table: GameView }) {
  return (
    <>
      <Warnings of={table.warnings} />
      <p class="small">
        Game {table.number}: {table.subject}. {table.notes.join(" ")}
      </p>
      {table.command && <Command text={table.command} />}
    </>
  );
}
