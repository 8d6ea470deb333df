// Imports from ingress-merge, with one group for each of its ConfigMaps.
import * as z from 'zod';
import { CLASS_ANNOTATION, MERGE } from '../../annotations/keys.ts';
import { changesMatching } from '../../annotations/merged-group.ts';
import { quote } from '../../group/problems.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { classOf } from '../../sources/ingress/membership.ts';
import { parseDocuments } from '../input/documents.ts';
import { InputError } from '../input/error.ts';
import { type Draft, type Note, confinedTo, groupedBy, ordered } from './draft.ts';
import { type ConfigMap, type Inventory, configKeyOf } from './inventory.ts';

const strings = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String));
const backendSchema = z.union([
  z
    .object({ serviceName: z.string(), servicePort: z.union([z.int(), z.string()]) })
    .transform(({ serviceName, servicePort }) => ({
      service: {
        name: serviceName,
        port: typeof servicePort === 'number' ? { number: servicePort } : { name: servicePort },
      },
    })),
  z.object({
    service: z.object({
      name: z.string(),
      port: z.object({ number: z.int().optional(), name: z.string().optional() }),
    }),
  }),
]);

function readKey<T>(
  { data }: ConfigMap,
  key: 'labels' | 'annotations' | 'backend',
  schema: z.ZodType<T>,
  notes: Note[],
): T | undefined {
  try {
    const [document] = parseDocuments(key, data?.[key] ?? '');
    return document && schema.parse(document.value);
  } catch (error) {
    if (!(error instanceof InputError || error instanceof z.ZodError)) throw error;
    notes.push({ kind: 'setting', message: `the ConfigMap's key ${key} is malformed, and is left out.` });
    return undefined;
  }
}

export function mergeDrafts(inventory: Inventory, ingresses: Ingress[], skipped: Note[]): Draft[] {
  return groupedBy(ordered(ingresses, `${MERGE}priority`, -1), configKeyOf).flatMap((members): Draft[] => {
    const [first] = members;
    const key = configKeyOf(first) ?? '';
    const source = `ingress-merge's ConfigMap ${quote(key)}`;
    const configMap = inventory.configMaps.get(key);
    const notes: Note[] = [];
    const { [CLASS_ANNOTATION]: className, ...annotations } =
      (configMap && readKey(configMap, 'annotations', strings, notes)) ?? {};
    if (!configMap || className === classOf(first)) {
      const why = configMap ? "does not name the other controller's class" : 'was not found';
      skipped.push({ kind: 'skipped', message: `${source} ${why}, so its Ingresses have no group.` });
      return [];
    }
    const { namespace } = first.metadata;
    const alias = configMap.metadata.name;
    const name = configMap.data?.name || alias;
    const isDefault = ({ metadata }: Inventory['classes'][number]) =>
      metadata.annotations['ingressclass.kubernetes.io/is-default-class'] === 'true';
    const real = className ?? inventory.classes.find(isDefault)?.metadata.name ?? 'gce';
    if (!className)
      notes.push({
        kind: 'setting',
        field: 'spec.ingress.className',
        message: `the ConfigMap names no class, so ${quote(real)} is assumed. Check it: it cannot be changed later.`,
      });
    const gce = ['gce', 'gce-internal'].includes(real);
    notes.push({
      kind: 'action',
      message: `stop ingress-merge before you apply this. Braid takes over its Ingress ${namespace}/${name}, and so keeps the load balancer.`,
    });
    const defaultBackend = readKey(configMap, 'backend', backendSchema, notes);
    if (defaultBackend) {
      const fragment = {
        apiVersion: 'networking.k8s.io/v1',
        kind: 'Ingress',
        metadata: { namespace, name: `${name}-default`, annotations: { [`${MERGE}config`]: alias } },
        spec: { ingressClassName: 'braid', defaultBackend },
      };
      notes.push({
        kind: 'action',
        message: `a default backend comes from a fragment. To keep the ConfigMap's, apply this too: ${JSON.stringify(fragment)}`,
      });
    }
    for (const [annotation, value] of Object.entries(annotations)) {
      if (!changesMatching(annotation, value)) continue;
      delete annotations[annotation];
      notes.push({
        kind: 'action',
        field: `spec.ingress.annotations[${annotation}]`,
        message:
          'it changes what paths mean, so a group cannot have it, and it is left out. Do not move Ingresses that rely on it.',
      });
    }
    const labels = readKey(configMap, 'labels', strings, notes);
    const ingress = {
      namespace,
      name,
      className: real,
      profile: gce ? 'gce' : 'generic',
      labels,
      ...(Object.keys(annotations).length > 0 && { annotations }),
    };
    const spec = { shadowClass: classOf(first), namespaceSelector: confinedTo(namespace), ingress };
    const order = gce ? 'merged-gce' : real === 'alb' ? 'merged-lbc' : 'merged';
    return [{ name: `${namespace}-${alias}`, alias, source, spec, members, order, notes }];
  });
}
