import type { Store } from '../store/store.ts';

const REMEMBERED_ANSWERS = 4;
/** While a copy runs, a costly answer is reused for this many times as long as it took. */
const PATIENCE = 4;

interface Answer {
  value: unknown;
  version: number | undefined;
  staleAt: number;
}

const answers = new WeakMap<Store, Map<string, Answer>>();

/** Answers a question that reads a whole tab, so that scrolling does not ask it again. */
export function remembered<Value>(store: Store, question: string, ask: () => Value): Value {
  const known = answers.get(store) ?? new Map<string, Answer>();
  answers.set(store, known);
  const version = store.value<number>('PRAGMA data_version');
  const began = performance.now();
  let answer = known.get(question);
  if (!answer || (answer.version !== version && (began >= answer.staleAt || !store.meta('running')))) {
    const value = ask();
    const took = performance.now() - began;
    answer = { value, version, staleAt: took < 20 ? 0 : performance.now() + took * PATIENCE };
  }
  known.delete(question);
  known.set(question, answer);
  for (const oldest of known.keys()) if (known.size > REMEMBERED_ANSWERS) known.delete(oldest);
  return answer.value as Value;
}
