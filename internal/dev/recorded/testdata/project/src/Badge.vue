<script setup lang="ts">
const props = defineProps<{ count: number; tags: string[] }>()

function reset() {
  return props.count
}
</script>

<template>
  <div :class="count > 9 ? 'wide' : 'narrow'">
    <span v-if="count > 0">{{ count }}</span>
    <span v-else>none</span>
    <b v-if="count > 99">many</b>
    <i v-for="tag in tags" :key="tag">{{ tag }}</i>
    <button @click="reset()">reset</button>
  </div>
</template>
