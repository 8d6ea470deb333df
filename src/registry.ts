// Lists the sources and the kinds of target. Admission, the aggregator and `braid serve` reach them only through this file.
import * as z from 'zod';
import type { CoveredKind, Source } from './core/source.ts';
import { groupMetadata } from './group/group.ts';
import { groupStatus } from './group/status.ts';
import { gatewayKinds } from './sources/gateway/source.ts';
import { coveredIngresses, ingressSource } from './sources/ingress/source.ts';
import { admissionOnlyKind } from './targets/admission-only/kind.ts';
import { albKind } from './targets/alb/kind.ts';
import { composeKinds } from './targets/by-kind.ts';
import { mergedIngressKind } from './targets/ingress/kind.ts';
import type { TargetKind } from './targets/kind.ts';

/** Reads the objects whose routes Braid serves. */
export const source: Source = ingressSource;

/** The kinds of object that admission-only groups read. */
export const coveredKinds: CoveredKind[] = [coveredIngresses, ...gatewayKinds];

/** After adding a kind, run `npm run generate`, which puts its settings into the CRD and the reference. */
const TARGET_KINDS: TargetKind[] = [albKind, mergedIngressKind, admissionOnlyKind];

export const { groupSpec, targetFlags, targetKindOf, profileOf, patchPod, describeImmutableChange, loadTargets } =
  composeKinds(TARGET_KINDS);

export const groupSchema = z.object({ metadata: groupMetadata, spec: groupSpec, status: groupStatus.optional() });
