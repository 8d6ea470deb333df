// Works out the webhooks by which the API server sends Braid what its admission-only groups cover, and nothing else.
import { CLASS_ANNOTATION, LBC } from '../../annotations/keys.ts';
import type { Cluster } from '../../core/cluster.ts';
import type { Policy } from '../../core/policy.ts';
import { GATEWAY_API_GROUP, GRPC_ROUTES, HTTP_ROUTES, isGateway } from '../../kube/gateway.ts';
import { INGRESSES } from '../../kube/resources.ts';
import { keyOf, nameInKey } from '../../routing/route.ts';

/** How the API server reaches the install's webhook. */
export interface ClientConfig {
  service?: { namespace: string; name: string; port?: number };
  url?: string;
  caBundle?: string;
}

/** A JSON list of strings is a CEL list too. */
const celList = (items: string[]): string => JSON.stringify([...new Set(items)].toSorted());
const annotation = (key: string): string => `object.metadata.?annotations[?'${key}'].orValue('')`;

/** A CEL expression that holds for the Ingresses which these groups cover, or undefined if they cover none. */
function ingressTest(policies: Policy[]): string | undefined {
  const hasClass = (classes: string[]): string =>
    `(object.spec.?ingressClassName.orValue('') in ${celList(classes)} || ${annotation(CLASS_ANNOTATION)} in ${celList(classes)})`;
  const whole: string[] = [];
  const albNamesByClass = new Map<string, string[]>();
  for (const { group, profile } of policies) {
    for (const name of profile.coverage?.ingressClassNames ?? []) {
      const names = [...(albNamesByClass.get(name) ?? []), group.metadata.name, ...(group.spec.aliases ?? [])];
      if (profile.coverage?.dialect === 'alb') albNamesByClass.set(name, names);
      else whole.push(name);
    }
  }
  const ofAlbs = Array.from(
    albNamesByClass,
    ([name, names]) => `(${hasClass([name])} && ${annotation(`${LBC}group.name`)} in ${celList(names)})`,
  );
  return [...(whole.length > 0 ? [hasClass(whole)] : []), ...ofAlbs].join(' || ') || undefined;
}

/** The same for routes. A route's ListenerSet can be created with it, so any counts if a covered Gateway takes them. */
function routeTest(policies: Policy[], cluster: Cluster): string | undefined {
  const gateways = policies.flatMap(({ profile }) => profile.coverage?.gateways ?? []);
  if (gateways.length === 0) return undefined;
  const takesListenerSets = gateways.some((key) => {
    const gateway = cluster.findObject(keyOf({ ...nameInKey(key), apiKind: 'Gateway' }));
    return !isGateway(gateway) || gateway.spec.allowedListeners.namespaces.from !== 'None';
  });
  const kind = "parent.?kind.orValue('Gateway')";
  const isCovered = `${kind} == 'Gateway' && (parent[?'namespace'].orValue(object.metadata[?'namespace'].orValue('')) + '/' + parent.name) in ${celList(gateways)}`;
  return `object.spec.?parentRefs.orValue([]).exists(parent, (${isCovered})${takesListenerSets ? ` || ${kind} == 'ListenerSet'` : ''})`;
}

const CHANGES_WHAT_BRAID_READS = [
  'oldObject == null',
  'object.?spec.orValue({}) != oldObject.?spec.orValue({})',
  'object.metadata.?annotations.orValue({}) != oldObject.metadata.?annotations.orValue({})',
  'object.metadata.?labels.orValue({}) != oldObject.metadata.?labels.orValue({})',
].join(' || ');

const withPath = ({ service, url, caBundle }: ClientConfig, path: string): object => ({
  ...(service ? { service: { ...service, path } } : { url: new URL(path, url).href }),
  ...(caBundle && { caBundle }),
});

/**
 * The `webhooks` of the install's ValidatingWebhookConfiguration for admission-only groups. They spell out every default,
 * so that they compare equal with the stored ones. `namespaces` are those that the install is confined to.
 */
export function webhooksFor(cluster: Cluster, client: ClientConfig, namespaces?: readonly string[]): object[] {
  const policies = cluster.covered.groups().map(({ policy }) => policy);
  const denying = policies.filter(({ group }) => group.spec.enforcement === 'Deny');
  const warning = policies.filter((policy) => !denying.includes(policy));
  const kinds = [
    { label: 'ingresses', apiGroup: 'networking.k8s.io', resources: [INGRESSES], testOf: ingressTest },
    {
      label: 'routes',
      apiGroup: GATEWAY_API_GROUP,
      resources: [HTTP_ROUTES, GRPC_ROUTES],
      testOf: (some: Policy[]) => routeTest(some, cluster),
    },
  ];
  return kinds.flatMap(({ label, apiGroup, resources, testOf }) => {
    const webhook = (expression: string, denies: boolean): object => ({
      name: `${denies ? 'deny' : 'warn'}-${label}.ingressbraid.io`,
      admissionReviewVersions: ['v1'],
      clientConfig: withPath(client, denies ? '/validate-covered' : '/warn-covered'),
      rules: [
        {
          apiGroups: [apiGroup],
          apiVersions: ['v1'],
          resources: resources.map(({ plural }) => plural),
          operations: ['CREATE', 'UPDATE'],
          scope: 'Namespaced',
        },
      ],
      matchPolicy: 'Equivalent',
      namespaceSelector: namespaces
        ? { matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In', values: namespaces }] }
        : {},
      objectSelector: {},
      matchConditions: [
        { name: 'is-covered', expression },
        { name: 'changes-what-braid-reads', expression: CHANGES_WHAT_BRAID_READS },
      ],
      failurePolicy: denies ? 'Fail' : 'Ignore',
      sideEffects: 'NoneOnDryRun',
      // Under Warn, a webhook that hangs should not hold up every write for long.
      timeoutSeconds: denies ? 10 : 3,
    });
    const [denied, warned] = [testOf(denying), testOf(warning)];
    // One review answers for all the groups that cover an object.
    const onlyWarned = denied ? `(${warned}) && !(${denied})` : warned;
    return [...(denied ? [webhook(denied, true)] : []), ...(warned && onlyWarned ? [webhook(onlyWarned, false)] : [])];
  });
}
