// The annotation prefixes and keys that Braid's own code names.
export const BRAID = 'ingressbraid.io/';
/** The prefix of the AWS Load Balancer Controller (LBC). */
export const LBC = 'alb.ingress.kubernetes.io/';
/** The prefix of ingress-nginx. */
export const NGINX = 'nginx.ingress.kubernetes.io/';
/** The prefix of ingress-merge. */
export const MERGE = 'merge.ingress.kubernetes.io/';
/** Early ingress-nginx, Traefik 1, HAProxy and others all read keys under this prefix. */
export const SHARED_PREFIX = 'ingress.kubernetes.io/';

export const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';

/** The annotations that name a fragment's group. The first that is set counts. */
export const NAMING_ANNOTATIONS = [`${BRAID}group`, `${LBC}group.name`, `${MERGE}config`];

/** The path of an annotation, for the `field` of a problem. */
export const annotationField = (key: string): string => `metadata.annotations[${key}]`;

export const LOAD_BALANCER_NAME = `${LBC}load-balancer-name`;
