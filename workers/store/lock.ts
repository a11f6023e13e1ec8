import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../world/errors.ts";
import { writing } from "./files.ts";
import { FILES } from "./layout.ts";

/** Makes a folder if need be, and keeps other writers out of it until the lock is closed or the process ends. */
export function lockFolder(path: string, name: string = FILES.lock): Deno.FsFile {
  const lock = writing(path, () => {
    mkdirSync(path, { recursive: true });
    return Deno.openSync(join(path, name), { write: true, create: true });
  });
  if (lock.tryLockSync(true)) return lock;
  lock.close();
  throw new InputError(`Another process is writing "${path}": wait for it, or stop it.`);
}
