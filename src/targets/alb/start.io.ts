import type { Target } from '../../core/target/target.ts';
import type { TargetContext } from '../kind.ts';
import { albFlagValues } from './flags.ts';
import { Gates } from './gates/gates.io.ts';
import { createAlbTarget } from './target.io.ts';

/** Starts the ALB target for one term as leader, with the loop that opens Pods' readiness gates. */
export function startAlbTarget(context: TargetContext): Target {
  const { client, cluster, namespaces, log, signal } = context;
  const { instance } = context.install;
  const { vpcId, eksClusterName, targetAccess, awsRate } = albFlagValues.parse(context.flags);
  const gates = new Gates({ client, cluster, instance, namespaces, log, changed: context.endpointsChanged });
  const target = createAlbTarget({
    ...context,
    owner: { cluster: context.clusterName, instance },
    clusterId: () => cluster.namespace('kube-system')?.metadata.uid,
    awaitsGate: (namespace, pod) => gates.awaitsGate(namespace, pod),
    manageTargetAccess: targetAccess,
    vpcId,
    eksClusterName,
    clientConfig: { rate: awsRate / 100, onCall: context.metrics?.awsCalled },
  });
  const gatedPodsListed = gates.listPods(signal);
  void gatedPodsListed.then(() => gates.run(target, signal));

  return {
    ...target,
    async observe(group, options) {
      // A Pod that waits at its gate is not ready, so a reconcile that did not know of it would deregister it.
      await gatedPodsListed;
      return target.observe(group, options);
    },
  };
}
