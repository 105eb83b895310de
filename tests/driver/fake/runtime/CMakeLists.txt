wg_fake(fake_runtime cudart)
