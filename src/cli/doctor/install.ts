// Finds an install of Braid by its webhook configurations, and checks its CRD and its controller.
import * as z from 'zod';
import { WEBHOOKS, whyNotCalled } from '../../admission/configuration-check.ts';
import { groupCrd } from '../../crd.ts';
import { API_GROUP } from '../../group/keys.ts';
import { listOf } from '../../group/problems.ts';
import { type Install, installName } from '../../kube/install.ts';
import { LEASES, type Resource } from '../../kube/resources.ts';
import { type Check, failed, passed, unchecked } from '../diagnosis.ts';
import { isMapping } from '../input/documents.ts';
import type { ClusterSession } from '../live.ts';
import { strings } from '../../kube/objects.ts';

const CRDS: Resource = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
};
/** A leader renews its Lease every few seconds. The rest allows for a difference between its clock and the user's. */
const STALE_LEASE_MS = 45_000;

export const REINSTALL = 'Run helm upgrade, or apply manifests/install.yaml again.';

export interface FoundInstall extends Install {
  isAdmissionOnly?: boolean;
  /** The name of its Service, webhook configurations and Lease. */
  name: string;
  /** The rest is known only if the webhook configurations could be read. */
  classes?: string[];
  caBundles?: string[];
  /** The namespaces that it is confined to. */
  watched?: string[];
}

const webhookSchema = z.object({
  name: z.string(),
  clientConfig: z.object({ caBundle: z.string().default(''), service: z.object({ namespace: z.string() }).optional() }),
  matchConditions: z.array(z.object({ expression: z.string() })).default([]),
  namespaceSelector: z
    .object({
      matchExpressions: z
        .array(z.object({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() }))
        .default([]),
    })
    .prefault({}),
});
const configurationSchema = z
  .object({ metadata: z.object({ labels: strings() }).optional(), webhooks: z.array(webhookSchema).default([]) })
  .prefault({});

/** Reads the classes from the end of the webhook's match condition: `... in ['a','b'])`. */
function classesOf({ matchConditions }: z.output<typeof webhookSchema>): string[] | undefined {
  const [list] = matchConditions.flatMap(({ expression }) => / in \[('[^\]]*)\]/.exec(expression)?.[1] ?? []);
  return list?.match(/[-a-z0-9.]+/g) ?? undefined;
}

export async function readInstall(
  session: ClusterSession,
  instance: string,
  namespace: string | undefined,
): Promise<{ install: FoundInstall; check: Check }> {
  const name = installName({ instance });
  const found = await Promise.all(WEBHOOKS.map(({ resource }) => session.get(resource, { name })));
  const install = { instance, name, namespace: namespace ?? 'braid-system' };
  if (found.includes('forbidden'))
    return { install, check: unchecked('webhooks', 'you may not read webhook configurations') };

  const webhooks = WEBHOOKS.flatMap(({ webhook }, at) =>
    configurationSchema.parse(found[at]).webhooks.filter((each) => each.name === `${webhook}.${API_GROUP}`),
  );
  const [fault] = WEBHOOKS.flatMap(({ webhook, resource }, at) => {
    const why = whyNotCalled(found[at], webhook);
    return why ? `${resource.kind} "${name}": ${why}, so Ingresses are stored with no review. ${REINSTALL}` : [];
  });
  const [first] = webhooks;
  const confinement = first?.namespaceSelector.matchExpressions.find(
    ({ key, operator }) => key === 'kubernetes.io/metadata.name' && operator === 'In',
  );
  return {
    install: {
      ...install,
      namespace: namespace ?? first?.clientConfig.service?.namespace ?? install.namespace,
      isAdmissionOnly: found.some(
        (each) => configurationSchema.parse(each).metadata?.labels[`${API_GROUP}/admission-only`],
      ),
      classes: first && classesOf(first),
      caBundles: webhooks.map(({ clientConfig }) => clientConfig.caBundle),
      watched: confinement?.values,
    },
    check: fault ? failed('webhooks', fault) : passed('webhooks', `Both webhook configurations "${name}" exist.`),
  };
}

const crdSchema = z.object({
  spec: z.object({ versions: z.array(z.object({ schema: z.object({ openAPIV3Schema: z.unknown() }) })) }),
});

/** The dotted paths of the fields that one OpenAPI schema has and another lacks. */
function missingFields(wanted: unknown, installed: unknown, path: string[] = []): string[] {
  if (!isMapping(wanted)) return [];
  if (!isMapping(installed)) return [path.join('.')];
  const has = isMapping(installed.properties) ? installed.properties : {};
  return [
    ...missingFields(wanted.items, installed.items, path),
    ...Object.entries(isMapping(wanted.properties) ? wanted.properties : {}).flatMap(([key, field]) =>
      missingFields(field, has[key], [...path, key]),
    ),
  ];
}

export async function checkCrd(session: ClusterSession): Promise<Check> {
  const fix = 'Run: braid manifests --crd | kubectl apply -f -';
  const found = await session.get(CRDS, { name: `ingressgroups.${API_GROUP}` });
  if (found === 'forbidden') return unchecked('crd', 'you may not read CustomResourceDefinitions');
  if (found === undefined) return failed('crd', `The cluster has no IngressGroup CRD. ${fix}`);
  const schemaOf = (crd: unknown) => crdSchema.parse(crd).spec.versions[0]?.schema.openAPIV3Schema;
  const missing = missingFields(schemaOf(groupCrd()), schemaOf(found));
  if (missing.length === 0) return passed('crd', 'It has every field of this release.');
  return failed(
    'crd',
    `The CRD is older than this release, so the API server drops ${listOf(missing)}. Helm never upgrades a CRD. ${fix}`,
  );
}

const leaseSchema = z
  .object({ spec: z.object({ holderIdentity: z.string().nullish(), renewTime: z.string().nullish() }) })
  .optional();

export async function checkController(session: ClusterSession, { name, namespace }: FoundInstall): Promise<Check> {
  const found = await session.get(LEASES, { namespace, name });
  if (found === 'forbidden') return unchecked('controller', `you may not read Leases in namespace ${namespace}`);
  const { holderIdentity, renewTime } = leaseSchema.parse(found)?.spec ?? {};
  if (holderIdentity && renewTime && Date.now() - Date.parse(renewTime) < STALE_LEASE_MS) {
    return passed('controller', `Pod ${holderIdentity.split('_')[0]} leads.`);
  }
  const since = renewTime ? ` since ${renewTime}` : '';
  return failed(
    'controller',
    `No controller has been leading${since}, so no route or target is updated. See why its Pods do not run: kubectl -n ${namespace} describe pods -l app.kubernetes.io/name=${name}-controller`,
  );
}
