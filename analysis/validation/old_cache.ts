import { rmSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder, unwritableCache } from "../../workers/store/cache.ts";

/** Version 0.1 kept models' answers here, which can quote titles, and records of its own shopper, with their paths. */
const OLD_FOLDERS = ["predictions", "validations"];

export function forgetOldCache(): void {
  for (const path of OLD_FOLDERS.map((name) => join(cacheFolder(), name))) {
    try {
      rmSync(path, { recursive: true, force: true });
    } catch (cause) {
      throw unwritableCache(path, cause);
    }
  }
}
