// Works out the rules that one cluster wants at this moment, on a plain or a shared ALB. It adds to the compiler the two
// things that need a call: the OIDC Secrets, and the health of new backends.
import type { Definition } from '../../../core/merge/definition.ts';
import type { Report } from '../../../core/target/report.ts';
import type { TargetGroups } from '../backends/backends.io.ts';
import type { Context } from '../context.io.ts';
import { type Lookups, RuleCompiler } from './compile.ts';
import type { DesiredListener } from './desired.ts';
import type { RulesByPort } from './live.ts';
import { OidcClients } from './oidc-clients.io.ts';
import { TrafficShifts } from './traffic-shifts.io.ts';

export class DesiredRuleBuilder {
  readonly oidcClients: OidcClients;
  readonly trafficShifts: TrafficShifts;
  readonly #compiler = new RuleCompiler();
  readonly #lookups: Lookups;

  constructor(context: Context, targetGroupIdOf?: Lookups['targetGroupIdOf']) {
    this.oidcClients = new OidcClients(context);
    this.trafficShifts = new TrafficShifts(context.now);
    this.#lookups = { clientOf: (route) => this.oidcClients.of(route), targetGroupIdOf };
  }

  /** A route that must wait for its new backend to be healthy keeps the backend that it has in `live`. */
  async build(
    definition: Definition,
    live: RulesByPort,
    groups: TargetGroups,
    report: Report,
  ): Promise<DesiredListener[]> {
    await this.oidcClients.read(definition.routes, report);
    const compiled = this.#compiler.compile(definition, groups.nameOf, this.#lookups);
    return this.trafficShifts.withInterimActions(compiled, live, groups, report);
  }
}
