// The part of the generated bindings that the adapter uses; see src/bin/full/remote_control.rs.

export default function init(options: { module_or_path: string }): Promise<unknown>

export class RemoteControl {
  constructor(url: string)
  ask(name: string, request: string, file?: Blob): Promise<string>
}
