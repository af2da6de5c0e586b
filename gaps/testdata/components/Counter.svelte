<script lang="ts">
  let { items = [], open = false }: { items?: string[]; open?: boolean } = $props()
  let count = $state(0)
  let name = $state('')
  function reset() {
    count = 0
  }
</script>

<button onclick={() => count++}>more</button>
<button onclick={reset}>reset</button>
<button
  class="wide {count > 9 ? 'big' : 'small'}"
  onclick={() => {
    if (count < 3) {
      count = 3
    }
  }}
>three</button>
<input bind:value={name} onkeydown={(event) => { name = event.key }} />
{#if open}
  <p>It's {count}</p>
{:else if count > 5}
  <p>many</p>
{:else}
  <p>closed</p>
{/if}
{#each items as item (item)}
  <i>{item}</i>
{/each}
<b>{name || 'nobody'}</b>
