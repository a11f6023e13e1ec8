import { useEffect, useRef, useState } from "preact/hooks";
import { get, listen, Refusal } from "./api.ts";

const POLL_MS = 2000;

export interface Loaded<T> {
  data?: T;
  fault?: string;
}

/**
 * Fetches `path`, and again when it or `version` changes, showing the old data meanwhile. Only one request is ever on
 * its way, so a run that is faster than its analysis skips rounds and piles up nothing. While the
 * server is away, it tries again.
 */
export function useFetched<T>(path: string | false, version?: unknown): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  const [tries, setTries] = useState(0);
  const queue = useRef(Promise.resolve());
  useEffect(() => {
    let wanted = true;
    queue.current = queue.current.then(async () => {
      if (!wanted || !path) return;
      await get<T>(path).then(
        (data) => setLoaded({ data }),
        (error) => {
          setLoaded((old) => ({ ...old, fault: error.message }));
          if (!(error instanceof Refusal)) setTimeout(() => wanted && setTries(tries + 1), POLL_MS);
        },
      );
    });
    return () => void (wanted = false);
  }, [path, version, tries]);
  return loaded;
}

/** `refresh` looks again at once. */
export function usePolled<T>(path: string): Loaded<T> & { refresh(): void } {
  const [tick, setTick] = useState(0);
  const refresh = (): void => setTick((tick) => tick + 1);
  useEffect(() => {
    const timer = setInterval(refresh, POLL_MS);
    return () => clearInterval(timer);
  }, []);
  return { ...useFetched<T>(path, tick), refresh };
}

/** Follows the status of a run or a task. `reconnect` looks again at once, such as after resuming it. */
export function useStatus<T>(path: string): Loaded<T> & { reconnect(): void } {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  const connection = useRef<AbortController>(undefined);
  // Every connection starts with the status as it is, which need not draw the page again.
  const show = (data: T): void => setLoaded((old) => JSON.stringify(old) === JSON.stringify({ data }) ? old : { data });
  function reconnect(): void {
    connection.current?.abort();
    const { signal } = connection.current = new AbortController();
    listen<T>(`${path}/events`, signal, show)
      .catch(({ message }) => signal.aborted || setLoaded((old) => ({ ...old, fault: message })))
      .then(() => setTimeout(() => signal.aborted || reconnect(), POLL_MS));
  }
  useEffect(() => {
    reconnect();
    return () => connection.current!.abort();
  }, [path]);
  return { ...loaded, reconnect };
}

export interface Action {
  busy: boolean;
  fault?: string;
  perform(work: () => Promise<unknown>): Promise<void>;
}

/** The state of something that the user set off. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "perform">>({ busy: false });
  async function perform(work: () => Promise<unknown>): Promise<void> {
    setState({ busy: true });
    await work().then(() => setState({ busy: false }), ({ message }) => setState({ busy: false, fault: message }));
  }
  return { ...state, perform };
}
