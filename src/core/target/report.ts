// Gathers the outcome of one apply from all the parts of a target.
import { type Code, problem } from '../../group/problems.ts';
import { keyOf, type Route } from '../../routing/route.ts';
import type { Outcome } from './target.ts';

type RouteRef = Pick<Route, 'namespace' | 'name' | 'field' | 'isKept'>;

export class Report {
  readonly outcome: Outcome = { waiting: new Map(), problems: [] };

  /** Reports a problem on the route's fragment, and on no other. A kept route is no longer that fragment's concern. */
  addProblem(route: RouteRef, code: Code, message: string): void {
    if (route.isKept) return;
    this.outcome.problems.push({ fragment: keyOf(route), problem: problem(code, route.field, message) });
  }

  /** Keeps the address from a fragment that does not have it yet. `what` completes "waiting for ...". */
  deferAddress(route: RouteRef, what: string): void {
    if (!route.isKept && !this.outcome.waiting.has(keyOf(route))) this.outcome.waiting.set(keyOf(route), what);
  }

  /** Records that a change to the fragment (`namespace/name`) does not serve requests yet. */
  markPending(fragment: string): void {
    (this.outcome.pending ??= new Set()).add(fragment);
  }

  /** Marks the group as not ready. If it is called several times, the first reason stands. */
  notReady(reason: string, message: string): void {
    this.outcome.notReady ??= { reason, message };
  }

  /** Records, for the group's status, the use of a limit that only the target can know. */
  setUsage(
    resource: string,
    used: number,
    limit: number,
    known: { foreign?: number; accountLimit?: number } = {},
  ): void {
    (this.outcome.capacity ??= []).push({ resource, used, limit, ...known });
  }

  /** Says, in a sentence, what somebody else had changed and this apply has put back. */
  addDrift(what: string): void {
    (this.outcome.drift ??= []).push(what);
  }

  /** Asks for another reconcile after this long. If it is called several times, the shortest delay stands. */
  recheckIn(ms: number): void {
    this.outcome.recheckMs = Math.min(this.outcome.recheckMs ?? ms, ms);
  }
}
