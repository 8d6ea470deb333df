// The names that Braid gives to its API, and to the labels and annotations that it reads or writes on other objects.
export const API_GROUP = 'ingressbraid.io';
export const API_VERSION = 'v1alpha1';

/** The label on a fragment that names its group. The mutating webhook sets it. */
export const GROUP_LABEL = 'ingressbraid.io/group';
/** The label on a merged Ingress, and on every object that Braid makes for it, that names the group. */
export const OUTPUT_LABEL = 'ingressbraid.io/output-of';
/** The annotation in which the controller lists a stored fragment's problems. */
export const PROBLEM_ANNOTATION = 'ingressbraid.io/problem';
/** The annotation with which a fragment lets other namespaces serve narrower routes inside its own. */
export const SHARE_WITH = 'ingressbraid.io/share-with';

/** The annotation in which the controller says which version of a fragment it has seen, and whether that is served. */
export const STATE_ANNOTATION = 'ingressbraid.io/state';
