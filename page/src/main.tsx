// The page: a choice of games, or the workbench with its tabs.
import { effect, signal } from "@preact/signals";
import { render } from "preact";
import { Answers } from "./answers";
import { history, undo } from "./edits";
import { HowItPlays } from "./how_it_plays";
import type { Form, WorkbenchState } from "./messages";
import { Card } from "./parts";
import { Play } from "./play";
import { Explore } from "./questions";
import { Changes, Rules } from "./rules";
import { connect, isConnected, latest, send } from "./server";
import { Sheet } from "./sheet";
import { Headlines, Troubles } from "./status";
import { Take } from "./take";
import { Tune } from "./tune";
import { Watch } from "./watch";

const hash = signal(location.hash.slice(1));

function tabsOf(form: Form) {
  return [
    { name: "answers", label: "Answers", View: Answers },
    { name: "set", label: "Rules", View: Answers }, // Only on a narrow screen; a wide one always shows the rules.
    ...(form.grids.length ? [{ name: "sheet", label: "Sheet", View: Sheet }] : []),
    { name: "explore", label: "Explore", View: Explore },
    { name: "plays", label: "How it plays", View: HowItPlays },
    { name: "mend", label: "Tune", View: Tune },
    { name: "watch", label: "Watch", View: Watch },
    ...(form.strategies.length ? [{ name: "play", label: "Play", View: Play }] : []),
    { name: "take", label: "Take along", View: Take },
  ];
}

function GameList({ state }: { state: WorkbenchState }) {
  return (
    <main class="game-list">
      <Card
        id="games"
        title="Which game?"
        about="Those in this folder, and those that ship with fairdice. Opening a file runs its code."
      >
        {state.games.map(({ name, kind, title, doc }) => (
          <button type="button" key={name} onClick={() => send({ do: "open", game: name })}>
            <b>{title}</b>
            {doc && <span>{doc}</span>}
            <span class="small">{kind === "ships with fairdice" ? "Ships with fairdice" : `${name}: ${kind}`}</span>
          </button>
        ))}
        <p class="quiet">
          To start one of your own, run <code>fairdice new my_game.py</code> in this folder.
        </p>
      </Card>
    </main>
  );
}

function Workbench({ form }: { form: Form | null }) {
  const tabs = form ? tabsOf(form) : [];
  const tab = tabs.find(({ name }) => name === hash.value) ?? tabs[0];
  return (
    <div class="workbench" data-tab={tab?.name} inert={!isConnected.value}>
      <button type="button" class="skip" onClick={() => document.querySelector<HTMLElement>("nav a")?.focus()}>
        Skip to the tabs
      </button>
      {form && <Rules form={form} />}
      <main>
        <div class="pinned">
          <nav aria-label="Tabs">
            {tabs.map(({ name, label }) => (
              <a key={name} href={`#${name}`} aria-current={name === tab?.name ? "page" : undefined}>
                {label}
              </a>
            ))}
          </nav>
          <Headlines />
          {isConnected.value && <Troubles />}
        </div>
        <Changes />
        <div class="view">{form && tab && <tab.View form={form} />}</div>
        <footer class="small">{latest("answer")?.screen.notes.join(" ")}</footer>
      </main>
    </div>
  );
}

function Page() {
  const [state, form] = [latest("state"), latest("form")];
  return (
    <>
      <header>
        <img src="icon.svg" alt="" />
        <h1>{form?.title ?? (state?.game || "fairdice")}</h1>
        <p class="quiet">{form?.doc}</p>
        {state?.game && (
          <>
            <button type="button" disabled={!history.value.length} title="Ctrl+Z" onClick={undo}>
              Undo
            </button>
            <button type="button" onClick={() => send({ do: "open", game: "" })}>
              Other game
            </button>
          </>
        )}
      </header>
      {!isConnected.value && <Troubles />}
      {state && (state.game ? <Workbench form={form} /> : <GameList state={state} />)}
    </>
  );
}

addEventListener("hashchange", () => {
  hash.value = location.hash.slice(1);
});
addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement && ["text", "number"].includes(event.target.type);
  if ((event.ctrlKey || event.metaKey) && event.key === "z" && !isTyping) undo();
});
effect(() => {
  document.title = [latest("form")?.title, "fairdice"].filter(Boolean).join(" · ");
});
connect();
render(<Page />, document.body);
