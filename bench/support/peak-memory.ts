/** Threads share the process, so its peak covers the workers too. */
function reportPeakAtExit(): void {
  const { writeSync } = process.getBuiltinModule('node:fs');
  if (!process.getBuiltinModule('node:worker_threads').isMainThread) return;
  process.on('exit', () => writeSync(3, String(process.resourceUsage().maxRSS * 1024)));
}

/**
 * Makes a Node process write its peak memory, in bytes, to descriptor 3.
 * It is passed as JavaScript, because Node's type stripper would add to the time and memory being measured.
 */
export const REPORT_PEAK_MEMORY = `--import=data:text/javascript,${encodeURIComponent(`(${reportPeakAtExit})()`)}`;
