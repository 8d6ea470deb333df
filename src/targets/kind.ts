// The interface that each folder beside this file implements.
import type { Logger } from 'pino';
import type * as z from 'zod';
import type { Cluster } from '../core/cluster.ts';
import type { Profile } from '../core/profile.ts';
import type { Target, TargetDeps } from '../core/target/target.ts';
import type { Rule } from '../group/cel.ts';
import type { CommonSpec, Group } from '../group/group.ts';
import type { Client } from '../kube/client.ts';
import type { Install } from '../kube/install.ts';

/**
 * One kind of load balancer that a group can be merged into. To add a kind, give it a folder beside this file, export
 * a `TargetKind` from it, and list that in registry.ts.
 *
 * The webhook and the offline commands use every member but `load`, so those members must call no API.
 */
export interface TargetKind<Key extends string = string, Settings = unknown> {
  /** The field of an IngressGroup's spec that chooses this kind and holds its settings. */
  key: Key;
  /** The schema of that field, with its description for the CRD. */
  settings: z.ZodType<Settings>;
  /**
   * The settings whose change would replace the load balancer, which `braid check` and `plan` refuse. The API server
   * refuses it only if `settings` has an `immutable` rule (group/cel.ts) for each.
   */
  immutableFields: readonly string[];
  /** Validation rules that compare the settings with the rest of the spec. */
  specRules: Rule<CommonSpec & Partial<Record<Key, Settings>>>[];
  /** The flags that this kind adds to `braid serve`. */
  flags?: TargetFlag[];
  /** Describes what the group's load balancer can express and hold. */
  profile(group: Group): Profile;
  /** Gives the JSON patch for a Pod that is being created, such as one that adds a readiness gate. */
  patchPod?(review: PodReview): object[];
  /** Imports the code that writes to the load balancer. Only the controller calls this, so only it loads an SDK. */
  load(): Promise<StartTarget>;
}

export interface TargetFlag {
  /** The flag as commander declares it, such as `--vpc-id <id>`. */
  syntax: string;
  description: string;
  /** Parses the flag's argument, if it takes one. The user sees the message of the first issue. */
  argument?: z.ZodType<unknown, string>;
  defaultValue?: unknown;
}

export interface PodReview {
  cluster: Cluster;
  /** The name of this install. */
  instance: string;
  namespace: string;
  /** The object of the AdmissionReview, not yet validated. */
  pod: unknown;
}

/** The controller calls this each time that it becomes the leader, and uses the target until it loses the Lease. */
export type StartTarget = (context: TargetContext) => Target;

/** What the controller gives a target for one term as leader. */
export interface TargetContext extends TargetDeps {
  client: Client;
  cluster: Cluster;
  clusterName: string;
  install: Install;
  /** The ingress classes that the install serves. */
  classes: string[];
  /** The namespaces that the install is confined to, or undefined if it watches them all. */
  namespaces?: readonly string[];
  /** The parsed flags of `braid serve`, by their names in camel case. */
  flags: unknown;
  log: Logger;
  metrics?: {
    awsCalled: (call: { service: string; operation: string; outcome: 'ok' | 'throttled' | 'error' }) => void;
  };
  /** Aborts when the term ends. The target must begin no write after that. */
  signal: AbortSignal;
  /** The kinds of the Gateway API that some group needs, and that Braid may not list. */
  forbiddenKinds: () => string[];
  /** Asks for a `syncEndpoints` of each group that uses the Service (`namespace/name`). */
  endpointsChanged: (service: string) => void;
}
