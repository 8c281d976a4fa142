import type { Failure, Reason } from '../../../app/reasons.ts';

/** Carries a failure through code that can only throw. */
export class FetchError extends Error {
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(failure.detail ?? failure.reason);
    this.failure = failure;
  }
}

/** A body that was cut, stalled or corrupt. */
export class BodyError extends FetchError {
  override readonly name = 'BodyError';
}

export const UNKNOWN_ISSUER = /^UNABLE_TO_(?:GET_ISSUER_CERT|VERIFY_LEAF)|SELF_SIGNED/;

/** By error code; the first match wins. */
const FAULTS: [codes: RegExp, reason: Reason, detail?: string][] = [
  [/^(?:ENOTFOUND|ENODATA|EAI_)/, 'host-not-found'],
  [/^ECONNREFUSED/, 'connection-refused'],
  [/^EHOST(?:UNREACH|DOWN)/, 'connection-refused', 'there is no route to the server'],
  [/^(?:ENETUNREACH|ENETDOWN|EADDRNOTAVAIL)/, 'network-down'],
  [/^ETIMEDOUT/, 'timeout'],
  [/^CERT_HAS_EXPIRED/, 'certificate', "it has expired, or this computer's clock is wrong"],
  [/^CERT_NOT_YET_VALID/, 'certificate', "it is not valid yet, or this computer's clock is wrong"],
  [/^CERT_REVOKED/, 'certificate', 'it has been revoked'],
  [/^DEPTH_ZERO_SELF_SIGNED/, 'certificate', 'it is self-signed'],
  [/^UNABLE_TO_VERIFY_LEAF/, 'certificate', 'its issuer is unknown, or the server left out part of the chain'],
  [UNKNOWN_ISSUER, 'certificate', 'it comes from an authority that this computer does not know'],
  [/ALTNAME|^HOSTNAME_MISMATCH/, 'certificate', 'it was issued for another name'],
  [/CERTIFICATE_REQUIRED/, 'forbidden', 'the server asks for a client certificate'],
  [/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/, 'bad-response', 'this port does not speak https'],
  [/^ERR_SSL_.*(?:BAD_RECORD_MAC|UNEXPECTED_EOF)/, 'connection-lost'],
  [/^ERR_SSL_|^EPROTO$/, 'bad-response', 'no secure connection could be agreed'],
  [/CERT|^INVALID_(?:CA|PURPOSE)|^PATH_LENGTH/, 'certificate', 'it is not valid'],
  [/^UND_ERR_HEADERS_OVERFLOW/, 'bad-response', 'its headers are too large'],
  [/^HPE_|^HTTPParserError|^UND_ERR_RES_CONTENT_LENGTH/, 'bad-response', 'its answer is not valid HTTP'],
  [/^UND_ERR_INVALID_ARG/, 'http-error', 'the request holds characters that HTTP cannot carry'],
];

export function codeOf(error: unknown): string {
  const { code, name } = error as NodeJS.ErrnoException;
  return typeof code === 'string' ? code : name;
}

/** Puts an error from the network into words. Its own message is left out: that may quote a secret. */
export function failureOf(error: unknown): Failure {
  if (error instanceof FetchError) return error.failure;
  if (error instanceof AggregateError) {
    // One error for each of the host's addresses. Having no IPv6 does not mean that the network is down.
    const failures = error.errors.map(failureOf);
    return failures.find(({ reason }) => reason !== 'network-down') ?? { reason: 'network-down' };
  }
  const code = codeOf(error);
  const [, reason = 'connection-lost', detail] = FAULTS.find(([codes]) => codes.test(code)) ?? [];
  return detail ? { reason, detail } : { reason };
}
