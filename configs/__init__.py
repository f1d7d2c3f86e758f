"""The bundled configs, which `arena init` copies."""
