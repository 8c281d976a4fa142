export type RefusalCode =
  /** A bad option, setting or input file. The terminal exits 2. */
  | 'bad-input'
  | 'not-a-project'
  | 'folder-not-empty'
  | 'project-busy'
  | 'project-damaged'
  | 'project-too-new'
  | 'cannot-write'
  | 'nothing-to-do'
  | 'no-browser'
  /** The system would not put a folder in its bin, as on a network share. */
  | 'no-bin'
  | 'cancelled';

/** A request that Sitefold turns down. Its message is written for the user and names the cause. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly code: RefusalCode;

  constructor(code: RefusalCode, message: string) {
    super(message);
    this.code = code;
  }
}
