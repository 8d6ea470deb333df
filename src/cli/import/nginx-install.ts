// Finds the ConfigMap and the Service of an ingress-nginx controller. Either can guard every Ingress, which no Ingress shows.
import * as z from 'zod';
import { metadataSchema } from '../../kube/objects.ts';
import { keyOf } from '../../routing/route.ts';

/** The label that ingress-nginx's chart and its static manifests put on all their objects. */
export const NGINX_LABEL = ['app.kubernetes.io/name', 'ingress-nginx'] as const;
const INSTANCE_LABEL = 'app.kubernetes.io/instance';

export const labelledMetadata = metadataSchema.extend({
  labels: z
    .record(z.string(), z.unknown())
    .nullish()
    .transform((labels) => labels ?? {}),
});

/** A file may have a value that YAML reads as a number or a boolean. */
const setting = z
  .union([z.string(), z.number(), z.boolean(), z.null()])
  .transform((value) => String(value ?? '').trim());

export const nginxConfigSchema = z.object({
  metadata: labelledMetadata,
  data: z.record(z.string(), setting).nullish(),
});
export const nginxServiceSchema = z.object({
  metadata: labelledMetadata,
  spec: z
    .object({
      type: z.string().nullish(),
      loadBalancerClass: z.string().nullish(),
      loadBalancerSourceRanges: z.array(z.string()).nullish(),
    })
    .nullish(),
});

type Metadata = z.output<typeof labelledMetadata>;
export type NginxConfig = z.output<typeof nginxConfigSchema>;
export type NginxService = z.output<typeof nginxServiceSchema>;

export interface NginxObjects {
  configs: NginxConfig[];
  services: NginxService[];
}

export const isOfNginx = ({ name, labels }: Metadata): boolean =>
  labels[NGINX_LABEL[0]] === NGINX_LABEL[1] || /^(nginx-configuration|(.+-)?ingress-nginx-controller)$/.test(name);

/** The chart also makes ConfigMaps for TCP and UDP ports and for headers, and a lock. */
const isMainConfig = ({ metadata: { name } }: NginxConfig): boolean =>
  !/(^|-)(tcp|udp)(-services)?$|-headers$|-leader(-|$)/.test(name);

/**
 * The objects of the controller of one class. Where there are several controllers, the label of their Helm release tells
 * them apart. `configs` has several if that does not.
 */
export function installOf({ configs, services }: NginxObjects, classLabels: Metadata['labels'] = {}): NginxObjects {
  const instance = classLabels[INSTANCE_LABEL];
  const isOfRelease = ({ metadata: { labels } }: { metadata: Metadata }): boolean =>
    !instance || (labels[INSTANCE_LABEL] ?? instance) === instance;
  return {
    configs: configs.filter(isMainConfig).filter(isOfRelease),
    services: services.filter(({ spec }) => spec?.type === 'LoadBalancer').filter(isOfRelease),
  };
}

export const namesOf = (objects: { metadata: Metadata }[]): string[] => objects.map((each) => keyOf(each.metadata));
