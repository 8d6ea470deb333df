// Classifies the errors of AWS calls by their codes.
/** Returns AWS's error code. The SDK's names for ELB errors are mostly that code with the suffix `Exception`. */
export const codeOf = (error: unknown): string => (error instanceof Error ? error.name.replace(/Exception$/, '') : '');

/** A failed call as plain data. Decisions go by `code`, and `message` is for people. */
export interface AwsError {
  code: string;
  message: string;
}

export const toAwsError = (error: unknown): AwsError => ({
  code: codeOf(error),
  message: error instanceof Error ? error.message : String(error),
});

/** The error as people see it: `Code: message`. */
export const formatError = ({ code, message }: AwsError): string => [code, message].filter(Boolean).join(': ');

/** Formats whatever a call threw. */
export const describeError = (error: unknown): string => formatError(toAwsError(error));

/** Whether a quota is used up, so that the same call may succeed once there is room. */
export const isQuota = ({ code }: Pick<AwsError, 'code'>): boolean => /^TooMany(?!Requests)/.test(code);

const IAM_PREFIXES: Record<string, string> = { elb: 'elasticloadbalancing', waf: 'wafv2', ga: 'globalaccelerator' };

/** Names a call as IAM does, such as `ec2:DescribeSubnets`. */
export const iamActionOf = (service: string, operation: string): string =>
  `${IAM_PREFIXES[service] ?? service}:${operation}`;

/** Whether IAM has denied the call. */
export const isDenied = (error: unknown): boolean => /^(AccessDenied|UnauthorizedOperation)/.test(codeOf(error));

/** A call that AWS accepted and did not answer in time. */
export class NoAnswerError extends Error {
  override readonly name = 'NoAnswer';
  /** The call as IAM names it, such as `ec2:DescribeSubnets`. */
  readonly action: string;

  constructor(action: string) {
    super(`AWS did not answer ${action} in time`);
    this.action = action;
  }
}

/**
 * Adds the call's IAM action to the message of one try's error. A timeout becomes an error that the SDK does not retry:
 * the group would say Ready through all those tries, and the reconcile is repeated anyway.
 */
export function annotateFailure(error: unknown, service: string, operation: string): unknown {
  if (!(error instanceof Error)) return error;
  const action = iamActionOf(service, operation);
  if ('code' in error && error.code === 'ETIMEDOUT') return new NoAnswerError(action);
  error.message = `${error.message || error.name} (in ${action})`;
  return error;
}

const REFUSAL =
  /^(Validation|TooMany(?!Requests)|Invalid(ConfigurationRequest|LoadBalancerAction|Target|Subnet|Scheme)$|Duplicate|Incompatible|TargetGroupAssociationLimit|SecurityGroupLimitExceeded)/;

/** Whether AWS objects to what was asked, so that asking again is no use but other requests may succeed. */
export const isRefusal = (error: unknown): boolean => REFUSAL.test(codeOf(error));

export const isThrottle = (error: unknown): boolean =>
  /^(Throttl|RequestLimitExceeded|TooManyRequests)/.test(codeOf(error));

/** Awaits a call, and returns undefined if it fails with one of these codes. */
export async function ignoreCodes<T>(codes: string[], call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (codes.includes(codeOf(error))) return undefined;
    throw error;
  }
}

/** Throws if AWS's response lacks a value that Braid needs. The SDK's types make every field optional. */
export function required<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`AWS answered without ${what}`);
  return value;
}

/** Awaits a write. Returns AWS's error if AWS refuses the request, and throws any other failure. */
export async function catchRefusal(write: Promise<unknown>, refuses = isRefusal): Promise<AwsError | undefined> {
  try {
    await write;
    return undefined;
  } catch (error) {
    if (refuses(error)) return toAwsError(error);
    throw error;
  }
}

/**
 * Awaits a deletion. Returns false if the resource is still in use, as it is for a while after its last user has gone.
 */
export async function tryDelete(write: Promise<unknown>): Promise<boolean> {
  try {
    await ignoreCodes(['LoadBalancerNotFound', 'TargetGroupNotFound', 'InvalidGroup.NotFound'], write);
    return true;
  } catch (error) {
    if (['ResourceInUse', 'DependencyViolation'].includes(codeOf(error))) return false;
    throw error;
  }
}
