/** @jsxRuntime classic */
/** @jsx h */
const h = (tag: string, props: unknown, ...children: unknown[]) => ({ tag, props, children })

export function Panel({ title, open, onClose }: { title?: string; open: boolean; onClose?: () => void }) {
  return (
    <section>
      <h2>It's {title ? title : 'untitled'}, isn't it? 🙂</h2>
      {open && <button onClick={() => onClose?.()}>Close</button>}
      <input onInput={(event: Event) => event.preventDefault()} />
    </section>
  )
}
