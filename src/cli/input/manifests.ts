// From documents to the objects that Braid reads.
import { z } from 'zod';
import { nearest } from '../../annotations/nearest.ts';
import { API_GROUP, API_VERSION, type Group, groupSchema } from '../../policy/group.ts';
import { type Namespace, type Service, namespaceSchema, serviceSchema } from '../../policy/objects.ts';
import { quote } from '../../policy/problems.ts';
import { certificateOf } from '../../policy/tls.ts';
import { keyOf } from '../../routing/route.ts';
import { isMapping, parseDocuments } from './documents.ts';
import { errorAt } from './error.ts';
import { parseWith } from './fields.ts';
import { type WrittenIngress, readIngress } from './ingress.ts';
import { type Manifest, manifestsOf, requireVersion, titleOf } from './objects.ts';
import { readSources } from './sources.ts';

/** Each list is in the order of the input. */
export interface Manifests {
  groups: Group[];
  namespaces: Namespace[];
  services: Service[];
  ingresses: WrittenIngress[];
  /** By `namespace/name` of their Secret. Nothing else of a Secret is kept. */
  certificates: Map<string, string>;
  /** The IngressClass that the API server would give to an Ingress with none. */
  defaultClass?: string;
}

const KINDS = ['Ingress', 'IngressGroup', 'IngressClass', 'Namespace', 'Service'];
const API_GROUPS = ['v1', 'extensions', 'networking.k8s.io', API_GROUP];
const ingressClassSchema = z.object({ metadata: serviceSchema.shape.metadata });

/** The API server drops a custom resource's null fields before it validates. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isMapping(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutNulls(item)]));
}

/** kubectl refuses a misspelt kind. Taking it for somebody else's would pass an object that was never checked. */
function refuseMisspeltKind(manifest: Manifest): void {
  const { kind, apiVersion } = manifest.value;
  if (KINDS.includes(kind) || kind.endsWith('List') || !API_GROUPS.includes(apiVersion.split('/')[0] ?? '')) return;
  const near = nearest(
    kind.normalize('NFKC').trim(),
    KINDS.map((known) => known.toLowerCase()),
  );
  const meant = KINDS.find((known) => known.toLowerCase() === near);
  if (meant) throw errorAt(manifest.placeOf(['kind']), `unknown kind ${quote(kind)}; did you mean ${meant}?`);
}

const crt = z.object({ 'tls.crt': z.string().optional() }).nullish();
const tlsSecretSchema = z.object({ metadata: serviceSchema.shape.metadata, data: crt, stringData: crt });

/** A Secret is only evidence, so one that is malformed or encrypted with SOPS counts as absent, and is never quoted. */
function addCertificate({ certificates }: Manifests, { value }: Manifest, namespace: string): void {
  const secret = tlsSecretSchema.safeParse(value).data;
  if (!secret || value.sops) return;
  const key = keyOf({ namespace: secret.metadata.namespace || namespace, name: secret.metadata.name });
  const plain = secret.stringData?.['tls.crt'];
  const encoded = plain === undefined ? secret.data?.['tls.crt'] : Buffer.from(plain).toString('base64');
  const certificate = certificateOf({ data: { 'tls.crt': encoded ?? '' } });
  if (certificate) certificates.set(key, certificate);
  else certificates.delete(key);
}

function add(all: Manifests, manifest: Manifest, namespace: string): void {
  const { kind, apiVersion, metadata, spec } = manifest.value;
  const [apiGroup] = apiVersion.split('/');
  const parse = <S extends z.ZodType>(schema: S, value: unknown): z.output<S> =>
    parseWith(schema, { ...manifest, value }, titleOf(manifest));

  refuseMisspeltKind(manifest);
  // Other projects have kinds of the same names, under API groups of their own.
  if (kind === 'Ingress' && (apiGroup === 'networking.k8s.io' || !apiGroup?.includes('.'))) {
    all.ingresses.push(readIngress(manifest, namespace, all.ingresses.length + 1));
  } else if (kind === 'IngressGroup' && (apiGroup?.includes('braid') || !apiGroup?.includes('.'))) {
    requireVersion(manifest, [`${API_GROUP}/${API_VERSION}`]);
    all.groups.push(parse(groupSchema, withoutNulls({ metadata, spec })));
  } else if (kind === 'Namespace' && apiVersion === 'v1') {
    const found = parse(namespaceSchema, { metadata });
    found.metadata.labels['kubernetes.io/metadata.name'] = found.metadata.name;
    all.namespaces.push(found);
  } else if (kind === 'Service' && apiVersion === 'v1') {
    const service = parse(serviceSchema, { metadata, spec: spec ?? {} });
    service.metadata.namespace ||= namespace;
    all.services.push(service);
  } else if (kind === 'Secret' && apiVersion === 'v1') {
    addCertificate(all, manifest, namespace);
  } else if (kind === 'IngressClass' && apiGroup === 'networking.k8s.io') {
    const { name, annotations } = parse(ingressClassSchema, { metadata }).metadata;
    if (annotations['ingressclass.kubernetes.io/is-default-class'] === 'true') all.defaultClass = name;
  }
}

/** `namespace` is for the objects that name none. `visit` sees every object but the Secrets. */
export async function readManifests(
  paths: readonly string[],
  namespace: string,
  visit?: (manifest: Manifest) => void,
): Promise<Manifests> {
  const all: Manifests = { groups: [], namespaces: [], services: [], ingresses: [], certificates: new Map() };
  for await (const { file, text, discovered } of readSources(paths)) {
    for (const document of parseDocuments(file, text)) {
      for (const manifest of manifestsOf(document, discovered)) {
        add(all, manifest, namespace);
        if (manifest.value.kind !== 'Secret') visit?.(manifest);
      }
    }
  }
  return all;
}
