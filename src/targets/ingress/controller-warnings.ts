// Picks, from the Warning Events on a merged Ingress, those to show in its group's status. Such an Event is all that some
// controllers say when they stop applying the Ingress, and none says when it has recovered, so each counts for a while.
import * as z from 'zod';
import type { Report } from '../../core/target/report.ts';
import { printable, shorten } from '../../group/problems.ts';
import { compareText } from '../../routing/precedence.ts';

/** A Kubernetes client records a lasting fault at least every five minutes. */
const RECENT_MS = 10 * 60_000;
const MAX_LISTED = 10;
/** With these reasons, GKE says that it could not apply the Ingress. */
const FAILED_SYNC = new Set(['Sync', 'Translate']);

const time = z.string().nullish();

/** An Event has its time in one of several fields, by the API that wrote it. */
export const eventSchema = z
  .object({
    metadata: z.object({ creationTimestamp: time }),
    reason: z.string().default(''),
    message: z.string().default(''),
    lastTimestamp: time,
    eventTime: time,
    series: z.object({ lastObservedTime: time }).nullish(),
  })
  .transform(({ metadata, reason, message, lastTimestamp, eventTime, series }) => ({
    reason: shorten(printable(reason), 100),
    message: shorten(printable(message), 600),
    seenAt: Date.parse(series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? metadata.creationTimestamp ?? ''),
  }));

export type WarningEvent = z.output<typeof eventSchema>;

/** `where` names the merged Ingress. `now` is in milliseconds since 1970. */
export function reportControllerWarnings(report: Report, where: string, events: WarningEvent[], now: number): void {
  const recent = events.filter(({ seenAt }) => seenAt + RECENT_MS > now).toSorted((a, b) => b.seenAt - a.seenAt);
  const oldest = recent.at(-1);
  if (!oldest) return;
  report.recheckIn(Math.min(RECENT_MS, oldest.seenAt + RECENT_MS - now));
  const distinct = new Map(recent.map(({ reason, message }) => [`${reason} ${message}`, { reason, message }]));
  // Sorted by text, so that a repeat of an Event does not change the status.
  const warnings = [...distinct].toSorted(([a], [b]) => compareText(a, b)).map(([, warning]) => warning);
  report.outcome.controllerWarnings = warnings.slice(0, MAX_LISTED);
  const failure = warnings.find(({ reason }) => FAILED_SYNC.has(reason));
  if (failure)
    report.notReady(
      'ControllerFailed',
      `The controller of ${where} could not apply it, so changes may not be served (${failure.reason}: ${failure.message}).`,
    );
}
