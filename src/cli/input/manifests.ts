// Reads the paths that a command is given into the objects that Braid needs. Objects of other kinds are skipped.
import * as z from 'zod';
import { nearest } from '../../annotations/nearest.ts';
import { certificateOf } from '../../core/verdict/tls.ts';
import type { Group } from '../../group/group.ts';
import { API_GROUP, API_VERSION } from '../../group/keys.ts';
import { quote } from '../../group/problems.ts';
import { GATEWAY_API_GROUP } from '../../kube/gateway.ts';
import { metadataSchema, type Namespace, namespaceSchema, type Service } from '../../kube/objects.ts';
import { groupSchema } from '../../registry.ts';
import { keyOf } from '../../routing/route.ts';
import { cachedServiceSchema } from '../../sources/ingress/cached.ts';
import { warn } from '../terminal.ts';
import { isMapping, parseDocuments } from './documents.ts';
import { describePlace, errorAt, InputError, type Place } from './error.ts';
import { describeFieldError, invalidFieldsError, parseField, parseWith, refuseOversized } from './fields.ts';
import { type InputFile, readFiles, STDIN } from './files.ts';
import { GATEWAY_SCHEMAS, readGatewayObject, type WrittenGatewayObject } from './gateway.ts';
import { readIngress, type WrittenIngress } from './ingress.ts';
import {
  type Manifest,
  manifestsOf,
  metadataOf,
  nameErrors,
  requireVersion,
  strayCharacters,
  titleOf,
} from './objects.ts';
import { isUnrendered, pointsAtPlaceholder, whyNoManifest } from './templates.ts';

/** Each list is in the order of the input. */
export interface Manifests {
  groups: Group[];
  /** For each of `groups`, where a problem's field is written. */
  groupPlaces?: Map<Group, (field: string) => Place>;
  namespaces: Namespace[];
  services: Service[];
  ingresses: WrittenIngress[];
  /** The TLS certificates, by their Secret's `namespace/name`. Nothing else of a Secret is kept. */
  certificates: Map<string, string>;
  /** The IngressClass that the API server would give to an Ingress with none. */
  defaultClass?: string;
  /** The `spec.controller` of each IngressClass, by its name. */
  controllers?: Map<string, string>;
  gatewayObjects?: WrittenGatewayObject[];
  /** What was found in a folder and could not be judged, such as templates. */
  passedOver?: { file: string; reason: string }[];
}

const KINDS = ['Ingress', 'IngressGroup', 'IngressClass', 'Namespace', 'Service'];
const API_GROUPS = ['v1', 'extensions', 'networking.k8s.io', API_GROUP];
const GATEWAY_KINDS = [...GATEWAY_SCHEMAS.keys()];
const MAX_WARNINGS = 5;
const ingressClassSchema = z.object({ metadata: metadataSchema });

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
  const [apiGroup = ''] = apiVersion.split('/');
  // The Gateway API has kinds that are as near to each other as a typo, such as TCPRoute and GRPCRoute.
  const miscased = GATEWAY_KINDS.find((known) => known !== kind && known.toLowerCase() === kind.trim().toLowerCase());
  if (apiGroup === GATEWAY_API_GROUP && miscased) {
    throw errorAt(manifest.placeOf(['kind']), `unknown kind ${quote(kind)}; did you mean ${miscased}?`);
  }
  if (KINDS.includes(kind) || kind.endsWith('List') || !API_GROUPS.includes(apiGroup)) return;
  const near = nearest(
    kind.normalize('NFKC').trim(),
    KINDS.map((known) => known.toLowerCase()),
  );
  const meant = KINDS.find((known) => known.toLowerCase() === near);
  if (meant) throw errorAt(manifest.placeOf(['kind']), `unknown kind ${quote(kind)}; did you mean ${meant}?`);
}

/** Checks an object's size and characters, before its schema parses it. */
function checkSizeAndCharacters(manifest: Manifest): void {
  const title = titleOf(manifest);
  refuseOversized(manifest, title);
  const { faults, doubts } = strayCharacters(manifest, ['metadata', 'spec']);
  if (faults.length > 0) throw invalidFieldsError(manifest, title, faults);
  for (const suspicious of doubts.slice(0, MAX_WARNINGS)) warn(describeFieldError(manifest, title, suspicious));
}

function requireLegalNames(manifest: Manifest): void {
  const faults = nameErrors(manifest);
  if (faults.length > 0) throw invalidFieldsError(manifest, titleOf(manifest), faults);
}

const crt = z.object({ 'tls.crt': z.string().optional() }).nullish();
const tlsSecretSchema = z.object({ metadata: metadataSchema, data: crt, stringData: crt });

/**
 * Keeps a TLS Secret's certificate, which is needed only to compare it with others. So a Secret that is malformed or
 * encrypted with SOPS counts as absent, and its data is never quoted. An illegal name is refused, because the Ingress
 * that refers to it would otherwise get the blame.
 */
function addCertificate({ certificates }: Manifests, manifest: Manifest, namespace: string): void {
  const { metadata, data, stringData, sops } = manifest.value;
  if (sops) return;
  requireLegalNames(manifest);
  const names = isMapping(metadata) && { name: metadata.name, namespace: metadata.namespace };
  const secret = tlsSecretSchema.safeParse({ metadata: names, data, stringData }).data;
  if (!secret) return;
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
  function parse<S extends z.ZodType>(schema: S, value: unknown): z.output<S> {
    checkSizeAndCharacters(manifest);
    const parsed = parseWith(schema, { ...manifest, value }, titleOf(manifest));
    if (kind !== 'IngressGroup') requireLegalNames(manifest);
    return parsed;
  }

  refuseMisspeltKind(manifest);
  // Other projects have kinds of the same names, under API groups of their own.
  if (kind === 'Ingress' && (apiGroup === 'networking.k8s.io' || !apiGroup?.includes('.'))) {
    checkSizeAndCharacters(manifest);
    all.ingresses.push(readIngress(manifest, namespace, all.ingresses.length + 1));
  } else if (kind === 'IngressGroup' && (apiGroup?.includes('braid') || !apiGroup?.includes('.'))) {
    requireVersion(manifest, [`${API_GROUP}/${API_VERSION}`]);
    const group = parse(groupSchema, withoutNulls({ metadata, spec }));
    all.groups.push(group);
    (all.groupPlaces ??= new Map()).set(group, (field: string) => manifest.placeOf(parseField(field)));
  } else if (kind === 'Namespace' && apiVersion === 'v1') {
    const found = parse(namespaceSchema, { metadata });
    found.metadata.labels['kubernetes.io/metadata.name'] = found.metadata.name;
    all.namespaces.push(found);
  } else if (kind === 'Service' && apiVersion === 'v1') {
    const service = parse(cachedServiceSchema, { metadata, spec: spec ?? {} });
    service.metadata.namespace ||= namespace;
    all.services.push(service);
  } else if (kind === 'Secret' && apiVersion === 'v1') {
    addCertificate(all, manifest, namespace);
  } else if (kind === 'IngressClass' && apiGroup === 'networking.k8s.io') {
    const { name, annotations } = parse(ingressClassSchema, { metadata }).metadata;
    if (annotations['ingressclass.kubernetes.io/is-default-class'] === 'true') all.defaultClass = name;
    if (isMapping(spec) && typeof spec.controller === 'string')
      (all.controllers ??= new Map()).set(name, spec.controller);
  } else if (apiGroup === GATEWAY_API_GROUP && GATEWAY_KINDS.includes(kind)) {
    checkSizeAndCharacters(manifest);
    (all.gatewayObjects ??= []).push(readGatewayObject(manifest, namespace, all.ingresses.length));
  }
}

interface ReadOptions {
  /** Sees every object but the Secrets. */
  visit?: (manifest: Manifest) => void;
  /** Globs of files to leave out. */
  exclude?: string[];
}

function passOver(all: Manifests, place: Place, reason: string): void {
  (all.passedOver ??= []).push({ file: place.file, reason });
  warn(`${describePlace(place)}: passed over, because ${reason}`);
}

/** Yields the objects of a file, as a kustomization would leave them. Returns true if the file has no document. */
function* objectsIn({ file, text, discovered, isRendered, namespace }: InputFile): Generator<Manifest, boolean> {
  let isEmpty = true;
  for (const parsed of parseDocuments(file, text)) {
    // The lines of rendered text are those of no file.
    const document = isRendered ? { ...parsed, placeOf: () => ({ file }) } : parsed;
    isEmpty &&= Array.isArray(document.value) && document.value.every((item) => item === null);
    for (const manifest of manifestsOf(document, discovered)) {
      const metadata = namespace && { metadata: { ...metadataOf(manifest.value), namespace } };
      yield { ...manifest, value: { ...manifest.value, ...metadata } };
    }
  }
  return isEmpty;
}

/** Adds an object that was found in a folder, unless it is a template. */
function addDiscovered(all: Manifests, manifest: Manifest, namespace: string, { file, text }: InputFile): boolean {
  const isRead = KINDS.includes(manifest.value.kind) || GATEWAY_KINDS.includes(manifest.value.kind);
  try {
    if (!isUnrendered(manifest)) {
      add(all, manifest, namespace);
      return true;
    }
  } catch (error) {
    if (!(error instanceof InputError && pointsAtPlaceholder(error, file, text))) throw error;
  }
  if (isRead) passOver(all, manifest.placeOf([]), `its ${manifest.value.kind} is a template`);
  return false;
}

function addFromFolder(all: Manifests, input: InputFile, namespace: string, { visit }: ReadOptions): void {
  const { file, text, failure } = input;
  if (failure)
    return passOver(all, { file }, `kubectl kustomize failed (${failure}). Its resources are read with no patch`);
  let manifests: Manifest[];
  try {
    manifests = [...objectsIn(input)];
  } catch (error) {
    const reason = error instanceof InputError ? whyNoManifest(error, file, text) : undefined;
    if (!reason) throw error;
    return passOver(all, { file }, reason);
  }
  for (const manifest of manifests) {
    if (addDiscovered(all, manifest, namespace, input) && manifest.value.kind !== 'Secret') visit?.(manifest);
  }
}

/** Returns true if the file has no document. */
function addNamed(all: Manifests, input: InputFile, namespace: string, { visit }: ReadOptions): boolean {
  const objects = objectsIn(input);
  for (let next = objects.next(); ; next = objects.next()) {
    if (next.done) return next.value;
    add(all, next.value, namespace);
    if (next.value.value.kind !== 'Secret') visit?.(next.value);
  }
}

/** `namespace` is for the objects that name none. */
export async function readManifests(
  paths: readonly string[],
  namespace: string,
  options: ReadOptions = {},
): Promise<Manifests> {
  const all: Manifests = { groups: [], namespaces: [], services: [], ingresses: [], certificates: new Map() };
  for await (const input of readFiles(paths, options.exclude)) {
    const { file, discovered } = input;
    if (discovered) addFromFolder(all, input, namespace, options);
    // A template may render to nothing, into a folder or a pipe. A file that is named was meant to hold something.
    if (discovered || !addNamed(all, input, namespace, options)) continue;
    if (file !== STDIN) throw errorAt({ file }, 'holds no object: it is empty, or has only comments and separators');
    if (paths.length > 1) warn('standard input holds no object');
  }
  return all;
}
