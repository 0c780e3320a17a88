// The part of the worker's generated bindings that the adapter uses; see src/bin/reader.rs.

export default function init(options: { module_or_path: string }): Promise<unknown>

export class DirectFile {
  static open(blob: Blob): Promise<DirectFile>
  describe(): string
  rows(first: number, count: number, fields: (number | undefined)[]): Promise<string>
  free(): void
}
