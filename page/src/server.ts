// The connection: the latest message on each topic is a signal.
import { batch, type Signal, signal } from "@preact/signals";
import type { Action, Download, Topics } from "./messages";

export const isConnected = signal(true);
export const lastDownload = signal<Download | null>(null);
const topics = new Map<string, Signal<unknown>>();
let socket: WebSocket;

function topic(name: string): Signal<unknown> {
  const known = topics.get(name) ?? signal(null);
  topics.set(name, known);
  return known;
}

export function latest<Name extends keyof Topics>(name: Name): Topics[Name] | null {
  return topic(name).value as Topics[Name] | null;
}

export function send(action: Action): void {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(action));
}

export function save(file: Download): void {
  const bytes = Uint8Array.from(atob(file.content), (letter) => letter.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  lastDownload.value = file;
}

export function connect(): void {
  socket = new WebSocket(new URL("live", location.href).href.replace(/^http/, "ws"));
  socket.onopen = () => {
    isConnected.value = true;
  };
  socket.onclose = () => {
    if (isConnected.value) setTimeout(connect, 500); // Only once, since a restarted server has another address.
    isConnected.value = false;
  };
  socket.onmessage = (event) =>
    batch(() => {
      for (const [name, content] of JSON.parse(event.data) as [string, unknown][]) {
        if (name === "download") save(content as Download);
        else topic(name).value = content;
      }
    });
}
