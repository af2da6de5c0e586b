import vue from '@vitejs/plugin-vue'

export default { plugins: [vue()], test: { coverage: { include: ['src/**'], reporter: ['json'] } } }
