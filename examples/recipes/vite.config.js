// three.js alone is past the size at which Vite warns.
export default { build: { chunkSizeWarningLimit: 2000 } };
