// The part of the worker's generated bindings that the adapters use; see src/bin/worker.

export default function init(options: { module_or_path: string }): Promise<unknown>

export class DirectFile {
  static open(blob: Blob): Promise<DirectFile>
  describe(): string
  stream(first: number, count: number, fields: (number | undefined)[]): Promise<unknown[][]>
  preview(first: number, count: number, fields: (number | undefined)[]): Promise<string>
  free(): void
}

export class RemoteControl {
  constructor(url: string)
  ask(name: string, request: string, file?: Blob): Promise<string>
}
