// Downloads, and the command that gives the same figures.
import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import type { Form } from "./messages";
import { Card, Command, Dated, Warnings, Working } from "./parts";
import { lastDownload, latest, send } from "./server";

type FileProps = { what: string; label: string; details?: object; children: ComponentChildren };

function File({ what, label, details, children }: FileProps) {
  return (
    <div class="file">
      <button type="button" onClick={() => send({ do: "start", job: "download", details: { what, ...details } })}>
        {label}
      </button>
      <div>
        {children}
        <Working job="download" about={what} />
      </div>
    </div>
  );
}

export function StudyFile() {
  return (
    <File what="study" label="The study (.toml)">
      Your edits. Put it in the game's folder, and you can open it here like a game.
    </File>
  );
}

export function SheetFile() {
  return (
    <File what="sheet" label="The changed sheet">
      A copy of your spreadsheet, with only the changed cells replaced.
    </File>
  );
}

export function Take({ form }: { form: Form }) {
  const [answer, file, withBot] = [latest("answer"), lastDownload.value, useSignal(false)];
  return (
    <>
      <Card
        id="files"
        title="Take it along"
        about="Each is a download, for the rules as they are now. None of your files is touched."
      >
        <StudyFile />
        {form.grids.some((grid) => grid.row_names.length > 0) && <SheetFile />}
        <File what="report" label="The report (.pdf)" details={{ with_bot: withBot.value }}>
          For a publisher. It can take a minute.
          {form.strategies.length > 0 && (
            <label class="check">
              <input
                type="checkbox"
                checked={withBot.value}
                onChange={(event) => {
                  withBot.value = event.currentTarget.checked;
                }}
              />
              With a learned bot's second opinion, which takes some minutes more
            </label>
          )}
        </File>
        <File what="xlsx" label="The table (.xlsx)">
          Every figure of the answer, with its interval and number of games.
        </File>
        <File what="csv" label="The table (.csv)">
          The same, as plain text.
        </File>
        <div role="status">
          {file && <p class="quiet">Your browser has saved {file.name}.</p>}
          <Warnings of={file?.warnings ?? []} />
        </div>
      </Card>
      {answer && (
        <Card
          id="command"
          title="The command for these figures"
          about="In the folder where you started the workbench, it gives the same figures."
        >
          <Dated of={answer}>
            <Command text={answer.command} />
          </Dated>
        </Card>
      )}
    </>
  );
}
