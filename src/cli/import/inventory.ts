// Reads the objects that other controllers are configured by, from files or from a cluster.
import * as z from 'zod';
import { MERGE } from '../../annotations/keys.ts';
import type { Group } from '../../group/group.ts';
import { quote } from '../../group/problems.ts';
import { type Ingress, ingressSchema } from '../../kube/ingress.ts';
import { type Namespace, namespaceSchema, type Service } from '../../kube/objects.ts';
import { CONFIG_MAPS, GROUPS, INGRESSES, NAMESPACES, SERVICES } from '../../kube/resources.ts';
import { groupSchema } from '../../registry.ts';
import { keyOf } from '../../routing/route.ts';
import { cachedServiceSchema } from '../../sources/ingress/cached.ts';
import { classOf } from '../../sources/ingress/membership.ts';
import { isMapping } from '../input/documents.ts';
import { InputError } from '../input/error.ts';
import { parseWith } from '../input/fields.ts';
import { readManifests } from '../input/manifests.ts';
import type { Manifest } from '../input/objects.ts';
import type { ClusterSession } from '../live.ts';
import {
  isOfNginx,
  labelledMetadata,
  NGINX_LABEL,
  nginxConfigSchema,
  type NginxObjects,
  nginxServiceSchema,
} from './nginx-install.ts';

const CLASSES = { apiVersion: 'networking.k8s.io/v1', kind: 'IngressClass', plural: 'ingressclasses' };
const PARAMS = { apiVersion: 'elbv2.k8s.aws/v1beta1', kind: 'IngressClassParams', plural: 'ingressclassparams' };

const OBJECT_KEY = /^([-a-z0-9]+)\/([a-z0-9][-a-z0-9.]*)$/;

const metadata = labelledMetadata;
const text = z.string().nullish();
const texts = z.array(z.string()).nullish();
const pairs = z
  .array(z.object({ key: z.string(), value: z.string() }))
  .nullish()
  .transform((all) => Object.fromEntries((all ?? []).map(({ key, value }) => [key, value])));

const classSchema = z.object({
  metadata,
  spec: z.object({ controller: text, parameters: z.object({ kind: text, name: z.string() }).nullish() }).nullish(),
});

/** The fields of IngressClassParams that a group has a place for. The others are kept, so that they can be reported. */
export const paramsSpec = z.looseObject({
  group: z.object({ name: text }).nullish(),
  namespaceSelector: z.unknown().optional(),
  loadBalancerName: text,
  scheme: text,
  ipAddressType: text,
  sslPolicy: text,
  sslRedirectPort: z.union([z.string(), z.int()]).nullish(),
  targetType: text,
  wafv2AclArn: text,
  wafv2AclName: text,
  certificateArn: texts,
  inboundCIDRs: texts,
  subnets: z.unknown().optional(),
  tags: pairs,
  loadBalancerAttributes: pairs,
  listeners: z.array(z.object({ protocol: z.string(), port: z.int(), listenerAttributes: pairs })).nullish(),
});
const paramsSchema = z.object({ metadata, spec: z.preprocess((spec) => spec ?? {}, paramsSpec) });

/** The keys that ingress-merge reads. Any other key of a ConfigMap may hold anything, so none is kept. */
const configMapSchema = z.object({
  metadata,
  data: z.object({ name: text, labels: text, annotations: text, backend: text }).nullish(),
});

export type Params = z.output<typeof paramsSpec>;
export type ConfigMap = z.output<typeof configMapSchema>;

export interface Inventory {
  ingresses: Ingress[];
  namespaces: Namespace[];
  services: Service[];
  /** The IngressGroups that exist, by name. */
  groups: Map<string, Group>;
  classes: z.output<typeof classSchema>[];
  params: z.output<typeof paramsSchema>[];
  /** The ConfigMaps that some Ingress names, by `namespace/name`. */
  configMaps: Map<string, ConfigMap>;
  nginx: NginxObjects;
}

export const ingressClassOf = ({ classes }: Inventory, ingress: Ingress) =>
  classes.find((each) => each.metadata.name === classOf(ingress));

export function configKeyOf({ metadata: { namespace, annotations } }: Ingress): string | undefined {
  const name = annotations[`${MERGE}config`];
  return name ? keyOf({ namespace, name }) : undefined;
}

const byName = (groups: Group[]) => new Map(groups.map((group) => [group.metadata.name, group]));

const noConfigMap = (key: string): InputError =>
  new InputError(
    `--nginx-config names ConfigMap ${quote(key)}, which was not found or may not be read. Give NAMESPACE/NAME`,
  );

/** `nginxConfig` is the `namespace/name` of ingress-nginx's ConfigMap. By default it is found by its label or its name. */
export async function inventoryOfFiles(paths: string[], namespace: string, nginxConfig?: string): Promise<Inventory> {
  const classes: Inventory['classes'] = [];
  const params: Inventory['params'] = [];
  const nginx: NginxObjects = { configs: [], services: [] };
  const unread = new Map<string, Manifest>();
  function visit(manifest: Manifest): void {
    const { kind, apiVersion, metadata: meta } = manifest.value;
    if (kind === CLASSES.kind) classes.push(parseWith(classSchema, manifest, kind));
    if (kind === PARAMS.kind && apiVersion.startsWith('elbv2.k8s.aws/'))
      params.push(parseWith(paramsSchema, manifest, kind));
    const own =
      (kind === CONFIG_MAPS.kind || kind === SERVICES.kind) && isMapping(meta)
        ? metadata.safeParse(meta).data
        : undefined;
    if (own && kind === SERVICES.kind && isOfNginx(own))
      nginx.services.push(parseWith(nginxServiceSchema, manifest, kind));
    if (!own || kind === SERVICES.kind) return;
    const key = keyOf({ namespace: own.namespace || namespace, name: own.name });
    unread.set(key, manifest);
    if (nginxConfig ? key === nginxConfig : isOfNginx(own))
      nginx.configs.push(parseWith(nginxConfigSchema, manifest, `ConfigMap ${quote(key)}`));
  }
  const found = await readManifests(paths, namespace, { visit });
  if (nginxConfig && nginx.configs.length === 0) throw noConfigMap(nginxConfig);
  const latest = new Map(found.ingresses.map(({ ingress }) => [keyOf(ingress.metadata), ingress]));
  const ingresses = Array.from(latest.values(), (ingress) =>
    classOf(ingress) ? ingress : { ...ingress, spec: { ...ingress.spec, ingressClassName: found.defaultClass } },
  );
  const named = new Set(ingresses.map(configKeyOf));
  const configMaps = new Map(
    [...unread]
      .filter(([key]) => named.has(key))
      .map(([key, manifest]) => [key, parseWith(configMapSchema, manifest, `ConfigMap ${quote(key)}`)]),
  );
  return {
    ingresses,
    namespaces: found.namespaces,
    services: found.services,
    groups: byName(found.groups),
    classes,
    params,
    configMaps,
    nginx,
  };
}

async function nginxInCluster(session: ClusterSession, nginxConfig?: string): Promise<NginxObjects> {
  const selector = NGINX_LABEL.join('=');
  const services = (await session.list(SERVICES, nginxServiceSchema, undefined, selector)) ?? [];
  if (!nginxConfig)
    return { services, configs: (await session.list(CONFIG_MAPS, nginxConfigSchema, undefined, selector)) ?? [] };
  const [, namespace, name] = OBJECT_KEY.exec(nginxConfig) ?? [];
  const config = nginxConfigSchema.safeParse(name && (await session.get(CONFIG_MAPS, { namespace, name }))).data;
  if (!config) throw noConfigMap(nginxConfig);
  return { services, configs: [config] };
}

/** Braid need not be installed. It reads no Secret, and no ConfigMap but ingress-nginx's and those that an Ingress names. */
export async function inventoryOfCluster(session: ClusterSession, nginxConfig?: string): Promise<Inventory> {
  const [ingresses, classes, params = [], namespaces = [], services = [], groups = []] = await Promise.all([
    session.list(INGRESSES, ingressSchema),
    session.list(CLASSES, classSchema),
    session.list(PARAMS, paramsSchema),
    session.list(NAMESPACES, namespaceSchema),
    session.list(SERVICES, cachedServiceSchema),
    session.list(GROUPS, groupSchema),
  ]);
  if (!ingresses || !classes) {
    throw new InputError(
      `cannot list ${ingresses ? 'IngressClasses' : 'Ingresses in all namespaces'}. Ask for the right to, or give files`,
    );
  }
  const configMaps = new Map<string, ConfigMap>();
  for (const key of new Set(ingresses.map(configKeyOf))) {
    const [, namespace, name] = OBJECT_KEY.exec(key ?? '') ?? [];
    const found = name && (await session.client.get(CONFIG_MAPS, { namespace, name }));
    if (key && found) configMaps.set(key, configMapSchema.parse(found));
  }
  return {
    ingresses,
    classes,
    params,
    namespaces,
    services,
    groups: byName(groups),
    configMaps,
    nginx: await nginxInCluster(session, nginxConfig),
  };
}
