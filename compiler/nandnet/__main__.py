from nandnet.cli import main

main()
