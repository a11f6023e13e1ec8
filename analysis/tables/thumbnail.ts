import { statSync } from "node:fs";
import { cached } from "../../workers/store/cache.ts";

const PIXELS = 96;

/** A picture file as a small data URL, or undefined where it is no picture. Nothing but pixels comes through. */
export async function thumbnail(path: string): Promise<string | undefined> {
  try {
    const { size, mtimeMs } = statSync(path);
    return await cached("thumbnails", [`webp ${PIXELS} ${size} ${mtimeMs}`, path], async () => {
      const { default: sharp } = await import("sharp");
      const small = await sharp(path).rotate().resize(PIXELS, PIXELS, { fit: "inside" }).webp().toBuffer();
      return `data:image/webp;base64,${small.toString("base64")}`;
    });
  } catch {
    return undefined;
  }
}
