// The files that were chosen or dropped, each with its path in the upload.

export type Picked = readonly [path: string, file: File];

export function chosenFiles(list: FileList | null): Picked[] {
  return [...(list ?? [])].map((file) => [file.webkitRelativePath || file.name, file]);
}

async function walk(entry: FileSystemEntry, found: Picked[]): Promise<void> {
  if (entry.isFile) {
    const file = await new Promise<File>((done, fail) => (entry as FileSystemFileEntry).file(done, fail));
    found.push([entry.fullPath.slice(1), file]);
    return;
  }
  // A reader gives a folder's entries in batches, of 100 in Chromium, and then an empty one.
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const nextBatch = () => new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
  for (let batch; (batch = await nextBatch()).length;) await Promise.all(batch.map((child) => walk(child, found)));
}

/** Call it within the event: afterwards the browser empties the transfer. */
export async function droppedFiles(transfer: DataTransfer): Promise<Picked[]> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.length) return chosenFiles(transfer.files);
  const found: Picked[] = [];
  await Promise.all(entries.map((entry) => walk(entry, found)));
  return found;
}
