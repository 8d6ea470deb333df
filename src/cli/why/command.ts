// `braid why`: follows a request through what is live, and names the first broken link. It sends no request.
import { Command } from 'commander';
import { endpointSliceSchema, SERVICE_NAME_LABEL } from '../../kube/objects.ts';
import { ENDPOINT_SLICES } from '../../kube/resources.ts';
import { type Backend, weightedBackendsOf } from '../../routing/route.ts';
import { hasAlb } from '../../targets/alb/settings.ts';
import { admitAll } from '../admit.ts';
import { type Check, reportChecks, unchecked } from '../diagnosis.ts';
import { readManifests } from '../input/manifests.ts';
import { type ClusterSession, inCluster, type KubeOptions, readObjects, withKubeOptions } from '../live.ts';
import { type CommonOptions, examples, noAwsOption, outputOption } from '../options.ts';
import { parseRequest, type RequestOptions, withRequestOptions } from '../route/request.ts';
import { albSteps } from './alb-steps.ts';
import { endpointsStep, mergedIngressSteps, remainingFaults } from './cluster-steps.ts';
import { traceRequest } from './trace.ts';
import { profileOf } from '../../registry.ts';

interface Options extends KubeOptions, RequestOptions, Pick<CommonOptions, 'output'> {
  group?: string;
  aws: boolean;
}

async function slicesOf(session: ClusterSession, { namespace, service }: Backend) {
  const slices = await session.list(ENDPOINT_SLICES, endpointSliceSchema, namespace);
  return slices?.filter(({ metadata }) => metadata.labels[SERVICE_NAME_LABEL] === service);
}

async function follow(session: ClusterSession, url: string, options: Options): Promise<Check[]> {
  const request = parseRequest(url, options);
  const live = await readObjects(session);
  const { step, trace } = traceRequest(
    admitAll(await readManifests([], 'default'), live),
    live,
    request,
    options.group,
  );
  if (!trace) return [step];
  if (profileOf(trace.group).coverage) {
    return [step, unchecked('load balancer', 'the group is admission-only, so another controller serves the route')];
  }

  const endpoints: Check[] = [];
  const backends = trace.route && trace.answer.outcome.kind === 'forward' ? weightedBackendsOf(trace.route) : [];
  for (const backend of backends) endpoints.push(endpointsStep(trace, backend, await slicesOf(session, backend)));
  const openAlb = async () =>
    (await import('../../targets/alb/snapshot.io.ts')).openAlb(trace.group, trace.answer.balancer?.number);
  const steps = hasAlb(trace.group)
    ? await albSteps(trace, options.aws ? await openAlb() : { unread: 'you gave --no-aws' }, backends, endpoints)
    : mergedIngressSteps(trace, live, endpoints);
  return [step, ...steps, ...remainingFaults(trace, steps)];
}

export const whyCommand = (): Command =>
  withRequestOptions(withKubeOptions(new Command('why')))
    .summary('follow a request through what is live, and name the first broken link')
    .description(
      'Follow a request through its Ingress, the load balancer, the endpoints and the certificate. With AWS credentials it reads the ALB too. Sends and writes nothing. Exits with 1 if a link is broken.',
    )
    .addOption(noAwsOption())
    .addOption(outputOption())
    .addHelpText(
      'after',
      examples(
        'braid why https://shop.example.com/cart',
        'braid why shop.example.com/admin --source-ip 10.1.2.3 -o json',
      ),
    )
    .action(async (url: string, options: Options) =>
      reportChecks('steps', await inCluster(options, (session) => follow(session, url, options)), options.output),
    );
