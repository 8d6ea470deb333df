// `braid doctor`: checks an install and its groups, and says how to mend what is wrong. It writes nothing.
import { Command } from 'commander';
import { ingressSchema } from '../../kube/ingress.ts';
import { GROUPS, INGRESSES } from '../../kube/resources.ts';
import { groupSchema } from '../../registry.ts';
import { type Check, reportChecks, unchecked } from '../diagnosis.ts';
import { type ClusterSession, inCluster, type KubeOptions, withKubeOptions } from '../live.ts';
import { type CommonOptions, examples, outputOption } from '../options.ts';
import { groupChecks } from './groups.ts';
import { checkController, checkCrd, readInstall } from './install.ts';
import { checkRights } from './rights.ts';
import { checkAdmission, checkCertificate, checkClasses } from './webhooks.ts';

interface Options extends KubeOptions, Pick<CommonOptions, 'output'> {
  instance: string;
  namespace?: string;
}

async function examine(session: ClusterSession, { instance, namespace }: Options): Promise<Check[]> {
  const [{ install, check: webhooks }, groups, ingresses] = await Promise.all([
    readInstall(session, instance, namespace),
    session.list(GROUPS, groupSchema),
    session.list(INGRESSES, ingressSchema),
  ]);
  const [crd, rights, controller, certificate, admission, classes] = await Promise.all([
    checkCrd(session),
    checkRights(session, install),
    checkController(session, install),
    checkCertificate(session, install),
    checkAdmission(session, install),
    checkClasses(session, install, groups ?? []),
  ]);
  const own = groups?.filter(({ spec }) => !classes.ofOtherInstalls.has(spec.ingressClassName));
  const ofGroups = own
    ? groupChecks(own, ingresses)
    : [unchecked('groups', 'you may not list IngressGroups, or the cluster has no such kind')];
  // Each of these can be the cause of a later one's failure.
  return [crd, webhooks, rights, controller, certificate, admission, classes.check, ...ofGroups];
}

export const doctorCommand = (): Command =>
  withKubeOptions(new Command('doctor'))
    .summary('check an install and its groups')
    .description(
      'Check the CRD, the webhooks, their certificate, RBAC, the controller, the classes and each group. Needs no AWS credentials, and writes nothing. Exits with 1 if a check fails.',
    )
    .option('--instance <name>', 'the install to check', 'braid')
    .option(
      '-n, --namespace <name>',
      "the install's namespace; default: the one that its webhooks name, or braid-system",
    )
    .addOption(outputOption())
    .addHelpText('after', examples('braid doctor', 'braid doctor --instance internal -o json'))
    .action(async (options: Options) =>
      reportChecks('checks', await inCluster(options, (session) => examine(session, options)), options.output),
    );
