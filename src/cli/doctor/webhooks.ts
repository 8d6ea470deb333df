// Checks that the API server can call an install's webhooks, for the classes that its groups use.
import { X509Certificate } from 'node:crypto';
import * as z from 'zod';
import type { Group } from '../../group/group.ts';
import { API_GROUP, GROUP_LABEL } from '../../group/keys.ts';
import { listOf, quote, shorten } from '../../group/problems.ts';
import { hasStatus, messageOf } from '../../kube/errors.ts';
import { secretSchema } from '../../kube/objects.ts';
import { INGRESS_CLASSES, INGRESSES, type Resource, SECRETS } from '../../kube/resources.ts';
import { type Check, failed, passed, unchecked } from '../diagnosis.ts';
import type { ClusterSession } from '../live.ts';
import { type FoundInstall, REINSTALL } from './install.ts';

const DEPLOYMENTS: Resource = { apiVersion: 'apps/v1', kind: 'Deployment', plural: 'deployments' };
/** The API server waits ten seconds for each of two webhooks. */
const PROBE_TIMEOUT_MS = 30_000;

const volumesSchema = z.array(z.object({ secret: z.object({ secretName: z.string() }).optional() })).default([]);
const deploymentSchema = z.object({
  spec: z.object({ template: z.object({ spec: z.object({ volumes: volumesSchema }) }) }),
});

/** The certificates in base64 PEM, without any that are malformed. */
const certificatesIn = (base64 = ''): X509Certificate[] =>
  (
    Buffer.from(base64, 'base64')
      .toString()
      .match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []
  ).flatMap((pem) => {
    try {
      return new X509Certificate(pem);
    } catch {
      return [];
    }
  });

const hasExpired = ({ validTo }: X509Certificate): boolean => Date.parse(validTo) <= Date.now();
const endOf = ({ validTo }: X509Certificate): string => new Date(validTo).toISOString();

export async function checkCertificate(
  session: ClusterSession,
  { name, namespace, caBundles }: FoundInstall,
): Promise<Check> {
  const check = 'certificate';
  const deployment = deploymentSchema.safeParse(await session.get(DEPLOYMENTS, { namespace, name })).data;
  const [supplied] = deployment?.spec.template.spec.volumes.flatMap(({ secret }) => secret?.secretName ?? []) ?? [];
  const secretName = supplied ?? `${name}-certificates`;
  const fix = supplied
    ? `Renew Secret ${namespace}/${supplied}, and give the webhooks its CA with cert-manager or the chart's certificate.caBundle.`
    : `The controller issues both the certificate and the caBundle: check that it runs, and read its log. If you supply your own, renew that.`;

  const bundles = (caBundles ?? []).map(certificatesIn);
  const untrusting = bundles.find((authorities) => authorities.every(hasExpired));
  if (untrusting) {
    const [last] = untrusting;
    const finding = last
      ? `The CA in a webhook's caBundle expired at ${endOf(last)}`
      : 'A webhook has no certificate in its caBundle';
    return failed(check, `${finding}, so every write of an Ingress fails. ${fix}`);
  }
  const found = await session.get(SECRETS, { namespace, name: secretName });
  if (found === 'forbidden') return unchecked(check, `you may not read Secret ${namespace}/${secretName}`);
  if (found === undefined && !supplied)
    return unchecked(
      check,
      `there is no Secret ${namespace}/${secretName}, so the webhook has its certificate from elsewhere`,
    );
  const [leaf] = certificatesIn(secretSchema.safeParse(found).data?.data['tls.crt']);
  if (!leaf) return failed(check, `Secret ${namespace}/${secretName} has no certificate. ${fix}`);
  if (hasExpired(leaf))
    return failed(
      check,
      `The webhook's certificate expired at ${endOf(leaf)}, so every write of an Ingress fails. ${fix}`,
    );
  return passed(check, `The webhook's certificate is valid until ${endOf(leaf)}.`);
}

/** Turns the API server's reason for a failed call of the webhook into a fix. */
function fixForFailedCall(reason: string, { name, namespace }: FoundInstall): string {
  if (/x509|certificate|tls:/.test(reason)) {
    return "The webhook's certificate has expired, or does not match the caBundle. If Braid issues it, restart the controller; otherwise renew it and the caBundle.";
  }
  if (/deadline exceeded|i\/o timeout|timeout exceeded|Address is not allowed/i.test(reason)) {
    return "Let the control plane reach the webhook's Pods. On private GKE set the chart's webhook.port to 10250, and on EKS with an overlay network set webhook.hostNetwork.";
  }
  return `No webhook Pod answers. See why: kubectl -n ${namespace} describe pods -l app.kubernetes.io/name=${name}`;
}

/** Sends a dry run of an Ingress that Braid must refuse. Only so does the API server's own path to the webhook show. */
export async function checkAdmission(session: ClusterSession, install: FoundInstall): Promise<Check> {
  const check = 'admission';
  const ref = { namespace: install.watched?.[0] ?? session.namespace ?? 'default', name: 'braid-doctor' };
  const ingressClassName = install.classes?.[0] ?? install.name;
  const defaultBackend = { service: { name: ref.name, port: { number: 80 } } };
  const probe = {
    metadata: { ...ref, annotations: { [GROUP_LABEL]: 'no-such-group.invalid' } },
    spec: { ingressClassName, defaultBackend },
  };
  try {
    await session.client.apply(INGRESSES, ref, probe, { dryRun: true, timeoutMs: PROBE_TIMEOUT_MS });
  } catch (error) {
    const message = messageOf(error);
    if (message.includes('UnknownGroup'))
      return passed(check, 'The API server reaches the webhook, which refused a dry run as it should.');
    const [, reason] = /failed calling webhook "\w+\.ingressbraid\.io": (.*)/s.exec(message) ?? [];
    if (reason)
      return failed(
        check,
        `The API server cannot call the webhook, so every write of an Ingress fails (${shorten(reason, 400)}). ${fixForFailedCall(reason, install)}`,
      );
    if (message.includes('TryAgain'))
      return failed(
        check,
        `The webhook cannot judge: ${shorten(message.slice(message.indexOf('TryAgain')), 400)} If that lasts, read its log.`,
      );
    if (hasStatus(error, 403))
      return unchecked(check, `you may not send a dry run of an Ingress in namespace ${ref.namespace}`);
    return unchecked(check, `something other than Braid refused a dry run of an Ingress (${shorten(message, 300)})`);
  }
  return failed(
    check,
    `A dry run of an Ingress of class ${quote(ingressClassName)} that names no existing group was admitted, so Braid does not review that class. Check that the webhook's --class has it. ${REINSTALL}`,
  );
}

const classSchema = z.object({ metadata: z.object({ name: z.string() }), spec: z.object({ controller: z.string() }) });

/** Checks that each group's class is one that an install serves. Also gives the classes that belong to other installs. */
export async function checkClasses(
  session: ClusterSession,
  { instance, classes }: FoundInstall,
  groups: Group[],
): Promise<{ check: Check; ofOtherInstalls: Set<string> }> {
  const name = 'classes';
  const listed = await session.list(INGRESS_CLASSES, classSchema);
  const controllers = new Map(listed?.map(({ metadata, spec }) => [metadata.name, spec.controller]));
  const own = `${API_GROUP}/${instance}`;
  const others = [...controllers].filter(
    ([each, controller]) => controller !== own && controller.startsWith(`${API_GROUP}/`) && !classes?.includes(each),
  );
  const ofOtherInstalls = new Set(others.map(([each]) => each));
  const result = (check: Check) => ({ check, ofOtherInstalls });
  if (!listed || !classes)
    return result(unchecked(name, 'that needs the IngressClasses and the webhook configurations'));

  const stray = groups.find(
    ({ spec }) => !classes.includes(spec.ingressClassName) && !ofOtherInstalls.has(spec.ingressClassName),
  );
  if (stray) {
    const message = `Group "${stray.metadata.name}" has the class ${quote(stray.spec.ingressClassName)}, and this install serves only ${listOf(classes)}. Add it to the chart's classes, or create the group again with one of those.`;
    return result(failed(name, message));
  }
  const taken = classes.find((each) => controllers.has(each) && !controllers.get(each)?.startsWith(`${API_GROUP}/`));
  if (taken) {
    return result(
      failed(
        name,
        `IngressClass "${taken}" names the controller ${controllers.get(taken)}, so that would serve the same Ingresses as Braid. Stop it, and create the class again with the controller ${own}.`,
      ),
    );
  }
  const missing = classes.find((each) => !controllers.has(each));
  if (missing)
    return result(
      failed(
        name,
        `There is no IngressClass "${missing}", and other admission webhooks may refuse an Ingress that names it. ${REINSTALL}`,
      ),
    );
  return result(passed(name, `This install serves ${listOf(classes)}.`));
}
