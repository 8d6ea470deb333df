// What exists with nothing to need it. Each gives a list.
import { OUTPUT_NAMESPACE } from '../estate.js';
import { routesOf } from './routes.js';

const groupTag = (tags = []) => tags.find(({ Key }) => Key === 'ingressbraid.io/group')?.Value;

/** `securityGroups` and `inboundRules` are as EC2 describes them. What a rule leads to is judged elsewhere. */
export function leaksInAws(store, { balancers, targetGroups, securityGroups, inboundRules }) {
  const inUse = new Set(balancers.flatMap((balancer) => balancer.securityGroups));
  const weighted = new Set(
    balancers
      .flatMap(({ listeners }) => listeners.flatMap(({ rules }) => rules.flatMap(({ actions }) => actions)))
      .flatMap(({ ForwardConfig }) => ForwardConfig?.TargetGroups ?? [])
      .filter(({ Weight }) => Weight > 0)
      .map(({ TargetGroupArn }) => TargetGroupArn),
  );
  const admitted = inboundRules.flatMap(({ ReferencedGroupInfo }) => ReferencedGroupInfo?.GroupId ?? []);
  return [
    balancers
      .filter(({ tags }) => !store.groups.has(tags['ingressbraid.io/group']))
      .map(({ name }) => `load balancer ${name}`),
    targetGroups
      .filter(({ arn }) => !weighted.has(arn))
      .map(({ name, tags }) => `target group ${name} of ${tags['ingressbraid.io/service']}`),
    securityGroups
      .filter(({ GroupId, GroupName }) => GroupName !== 'default' && !inUse.has(GroupId))
      .map(({ GroupName, Tags }) => `security group ${GroupName} of group ${groupTag(Tags)}`),
    // Every target has the same port, so a load balancer needs one rule.
    admitted
      .filter((id, index) => !inUse.has(id) || admitted.indexOf(id) < index)
      .map((id) => `a security group rule that admits ${id}`),
  ].flat();
}

export function leaksInCluster(store) {
  const outputs = (kind) => [...store[kind].values()].filter(({ metadata }) => metadata.namespace === OUTPUT_NAMESPACE);
  const hasGroup = ({ metadata }) => store.groups.has(metadata.labels['ingressbraid.io/output-of']);
  const named = new Set(outputs('ingresses').flatMap((each) => routesOf(each).map(({ backend }) => backend)));
  const isNamed = (name) => named.has(`${OUTPUT_NAMESPACE}/${name}`);
  // Each group keeps the Service that answers 503, which has no source.
  const isNeeded = ({ metadata }) => isNamed(metadata.name) || !metadata.annotations['ingressbraid.io/source'];
  const isRecordOfGroup = (name) => store.groups.has(/^braid-served-(.+)-\w+$/.exec(name)[1]);
  const leaked = [
    outputs('ingresses').filter((each) => !hasGroup(each)),
    outputs('services').filter((each) => !hasGroup(each) || !isNeeded(each)),
    outputs('slices').filter(({ metadata }) => !isNamed(metadata.labels['kubernetes.io/service-name'])),
    [...store.configMaps.values()].filter(({ metadata: { name, ownerReferences } }) =>
      // No garbage collector runs, so a ledger stays, and need only name its group as its owner.
      name.startsWith('braid-served-') ? !isRecordOfGroup(name) : ownerReferences?.[0].kind !== 'IngressGroup',
    ),
    [...store.groups.values(), ...store.ingresses.values()].filter(({ metadata }) => metadata.deletionTimestamp),
  ];
  return leaked
    .flat()
    .filter(({ kind, metadata }) => kind !== 'ConfigMap' || /^braid-(served|ledger)-/.test(metadata.name))
    .map(({ kind, metadata }) => `${kind} ${metadata.name}${metadata.finalizers ? ', held by a finalizer' : ''}`);
}

/** Until claims have `expired`, only one whose object is stored, in a later version, should have gone. */
export function leftClaims(store, groups, { expired }) {
  return [...store.configMaps.values()]
    .filter(({ metadata }) => groups.includes(metadata.labels?.['ingressbraid.io/group']))
    .flatMap(({ data }) => JSON.parse(data?.claims ?? '[]'))
    .filter(({ namespace, name, uid, base }) => {
      const id = `${namespace}/${name}`;
      return expired || (store.ingresses.get(id)?.metadata.uid === uid && store.versions.get(id) > Number(base));
    })
    .map(({ namespace, name }) => `a claim of ${namespace}/${name}`);
}
