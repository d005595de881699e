/** The HTTP API (docs/api.md). Addresses are relative, so that DSH can sit behind a path prefix. */

import { common, type Notice, noticeText } from './strings'

/** Its message is in the person's language. */
export class ApiError extends Error {
  readonly code: string

  constructor(notice: Notice) {
    super(noticeText(notice))
    this.code = notice.code
  }
}

export async function post(op: string, request: object, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(`api/takeback/${op}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(request),
    signal,
  }).catch(() => {
    throw new ApiError({ code: 'unreachable', message: common('unreachable') })
  })
  if (response.ok) return response
  // The host's login and a proxy refuse in their own formats.
  const refusal: Notice | undefined = (await response.json().catch(() => null))?.error
  if (refusal?.message) throw new ApiError(refusal)
  const message = response.status === 401 ? common('signedOut') : common('unexpectedAnswer', { status: response.status })
  throw new ApiError({ code: 'unreachable', message })
}

export async function call<Answer>(op: string, request: object = {}, signal?: AbortSignal): Promise<Answer> {
  return (await post(op, request, signal)).json()
}

export const errorCode = (failure: unknown) => (failure instanceof ApiError ? failure.code : undefined)
export const errorText = (failure: unknown) => (failure instanceof Error ? failure.message : String(failure))
