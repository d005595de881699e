from dsh_takeback.plugin.cli import main

main()
